import { once } from "node:events";
import { createServer } from "node:http";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { cleanUp } from "../../test/harness/clean-up.ts";
import { listen } from "../../test/harness/hub.ts";
import { cardAnswer, preview } from "../protocol/cards.ts";
import { hubEvents } from "../protocol/events.ts";
import { label, timeZone } from "../protocol/values.ts";
import { slice } from "../protocol/work-values.ts";
import { api, HubClient, untilAnswered } from "./index.ts";
import { tolerant } from "./tolerant.ts";

const SEEDED = { seed: 13, numRuns: 200 };
const PULL_REQUEST = { number: 1, url: "https://example.com/1", draft: false, state: "open" };
const CHECK = { name: "test", verdict: "passed" };
const SLICE = { position: 1, title: "A", branch: "fix/a", pullRequest: PULL_REQUEST, checks: [CHECK] };
const slices = (changes) => ({ ...SLICE, followUps: 0, capped: false, ...changes });

describe("a tolerant schema", () => {
  test("keeps unknown fields and enum values, at any depth", () => {
    const added = fc.dictionary(fc.stringMatching(/^new[a-z]{1,5}$/), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 });
    const property = fc.property(added, fc.string(), (fields, word) => {
      const sent = slices({
        ...fields,
        pullRequest: { ...PULL_REQUEST, ...fields, state: word },
        checks: [{ ...CHECK, ...fields, verdict: word }],
      });
      expect(tolerant(slice).parse(sent)).toEqual(sent);
    });
    fc.assert(property, SEEDED);
  });

  test("refuses a known field of another type", () => {
    const property = fc.property(fc.constantFrom(...Object.keys(slice.shape)), fc.jsonValue(), (name, value) => {
      fc.pre(value !== null && typeof value !== typeof slices()[name]);
      expect(tolerant(slice).safeParse(slices({ [name]: value })).success).toBe(false);
    });
    fc.assert(property, SEEDED);
  });

  test.each([
    { branch: "main" },
    { branch: "--force" },
    { position: 1.5 },
    { position: 0 },
    { pullRequest: { ...PULL_REQUEST, url: "javascript:alert(1)" } },
    { pullRequest: { ...PULL_REQUEST, state: 1 } },
  ])("refuses %j", (changes) => expect(tolerant(slice).safeParse(slices(changes)).success).toBe(false));

  test("keeps an unknown kind of a union, and still checks the known ones", () => {
    expect(tolerant(preview).parse({ kind: "video", url: "a" })).toEqual({ kind: "video", url: "a" });
    expect(tolerant(preview).safeParse({ kind: "read", path: 1 }).success).toBe(false);
  });

  test("leaves size limits and transforms to the hub", () => {
    const sent = { name: "longer", count: 2, zone: "Mars/Olympus" };
    expect(tolerant(z.object({ name: label(2), count: z.int().max(1), zone: timeZone })).parse(sent)).toEqual(sent);
  });

  test("reads an unknown decision as a refusal", () => {
    expect(tolerant(cardAnswer).parse({ decision: "allow_for_ever" })).toEqual({ decision: "deny" });
    expect(tolerant(cardAnswer).parse({ answers: { a: "b" } })).toStrictEqual({ answers: { a: "b" } });
  });

  test("changes nothing in the schema that the hub checks requests with", () => {
    tolerant(slice);
    expect(slice.safeParse(slices({ position: 99 })).success).toBe(false);
    expect(slice.parse(slices({ added: 1 }))).toEqual(slices());
  });

  test("can be made of every reply and event", () => {
    const replies = Object.values(api).flatMap(({ reply }) => (typeof reply === "string" ? [] : reply));
    for (const schema of [...replies, ...Object.values(hubEvents)])
      expect(tolerant(schema).safeParse("no object").success).toBe(false);
  });
});

async function hubThatSays(text) {
  const server = createServer((_, response) => response.end(text)).listen(0, "127.0.0.1");
  await once(server, "listening");
  cleanUp(() => server.close().closeAllConnections());
  return new HubClient({ url: `http://127.0.0.1:${server.address().port}` });
}

describe("the client", () => {
  test("keeps a reply's unknown fields", async () => {
    const hub = await hubThatSays('{"publicKey":"a","curve":"b"}');
    expect(await hub.call(api.getPushKey)).toEqual({ publicKey: "a", curve: "b" });
  });

  test("refuses a reply that is not valid, and does not ask again for ever", async () => {
    const hub = await hubThatSays('{"publicKey":1}');
    await expect(untilAnswered(() => hub.call(api.getPushKey))).rejects.toMatchObject({
      code: "invalid_reply",
      message: expect.stringContaining("GET /push/key"),
    });
  });

  test("passes on unknown events, and asks for a reload in place of one that is not valid", async () => {
    const sent = [
      ["room.painted", { colour: "red" }],
      ["constructor", {}],
      ["turn.stop", { turnId: ["a"] }],
      ["turn.stop", { turnId: "a", why: "b" }],
      ["stream.ready", { cursor: "3" }],
    ];
    const stream = sent.map(([type, data], id) => `id: ${id}\nevent: ${type}\ndata: ${JSON.stringify(data)}\n\n`);
    const { events } = await listen(await hubThatSays(stream.join("")));
    expect(events.slice(0, 4)).toEqual([
      { type: "room.painted", data: { colour: "red" }, cursor: "0" },
      { type: "constructor", data: {}, cursor: "1" },
      { type: "stream.reload", data: {}, cursor: "2" },
      { type: "turn.stop", data: { turnId: "a", why: "b" }, cursor: "3" },
    ]);
  });
});
