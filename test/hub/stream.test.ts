import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { subscribe } from "../../src/client/index.ts";
import { toAccount } from "../../src/hub/events/audience.ts";
import { pruneEvents } from "../../src/hub/events/log.ts";
import { cleanUp } from "../harness/clean-up.ts";
import { dialects } from "../harness/databases.ts";
import { testHub } from "../harness/hub.ts";
import { as, begin, send } from "./raw.ts";

const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const seqs = (stream) => stream.of("message.created").map(({ seq }) => seq);

describe.each(dialects)("on %s", (dialect) => {
  async function pair() {
    const server = await testHub(dialect);
    const [writer, reader] = [await server.person("writer"), await server.person("reader")];
    return { server, writer, reader, room: await writer.createRoom([reader]) };
  }

  test("streams that resume while two processes write see every message once, in order", async () => {
    const { server, writer, reader, room } = await pair();
    const other = await (await server.again({ port: 0 })).person("writer");
    const opening = [];
    await Promise.all(
      [writer, other].map(async (each) => {
        for (const count of upTo(20)) {
          await each.say(room, "Hello");
          if (count % 5 === 0) opening.push(reader.listen("0"));
        }
      }),
    );
    await writer.say(room, "The last");
    for (const stream of await Promise.all(opening)) await expect.poll(() => seqs(stream)).toEqual(upTo(41));
  });

  test("a client carries on through a restart, and through a stream that goes silent", async () => {
    const { server, writer, reader, room } = await pair();
    const stream = await reader.listen();
    await writer.say(room, "Before");
    await server.close();
    await (await (await server.again({ port: 0 })).person("writer")).say(room, "While it was away");
    await server.again();
    await expect.poll(() => seqs(stream)).toEqual([1, 2]);

    const types = [];
    const onEvent = ({ type }) => types.push(type);
    cleanUp(subscribe(reader.client, { silenceMs: 300, onEvent, onRefused: onEvent }).close);
    await expect.poll(() => types.filter((type) => type === "stream.ready").length).toBeGreaterThan(1);
  });

  test("a reader that stops reading is dropped, holds up nobody, and can resume", async () => {
    const { server, writer, reader, room } = await pair();
    const stalled = begin(server.url, "GET", "events", as(reader));
    stalled.sending.end();
    const [response] = await stalled.replied;
    await once(response, "readable");
    const healthy = await writer.listen();
    const filler = { padding: "x".repeat(1024 * 1024) };
    await expect
      .poll(() => {
        if (server.hub.streams.count === 2) server.hub.streams.live(toAccount(reader.id), "turn.delta", filler);
        return server.hub.streams.count;
      })
      .toBe(1);
    await writer.say(room, "Missed");
    await healthy.next("message.created");
    expect(seqs(await reader.listen("0"))).toEqual([1]);
    response.destroy();
  });

  test("a cursor that was pruned, or is from the future, is told to reload before anything else", async () => {
    const { server, writer, reader, room } = await pair();
    await writer.say(room, "Pruned");
    await server.hub.write(({ db }) => pruneEvents(db, "9999"));
    const inTime = (await reader.listen()).of("stream.ready")[0].cursor;
    await writer.say(room, "Kept");
    const logged = async (cursor) =>
      (await reader.listen(cursor)).events.flatMap(({ type }) => (type.startsWith("presence") ? [] : type));
    expect(await logged(inTime)).toEqual(["message.created", "stream.ready"]);
    for (const cursor of ["1", "999999"]) expect(await logged(cursor)).toEqual(["stream.reload", "stream.ready"]);
    expect((await send(server.url, "GET", "events", { headers: { ...as(reader), "Last-Event-ID": "x" } })).status).toBe(
      400,
    );
  });
});
