import { createHmac } from "node:crypto";
import { once } from "node:events";
import { get } from "node:http";
import { describe, expect, test } from "vitest";
import { deleteWebhook, generateKeypair, registerWebhook, resolveDid } from "../../src/seal/index.ts";
import { dialects } from "../harness/databases.ts";
import { freePort, scratchDirectory } from "../harness/scratch.ts";
import { note, testMirror, testServer, tombstone } from "./mirrors.ts";

const [ada, ben] = [generateKeypair(), generateKeypair()];

describe.each(dialects)("on %s", (dialect) => {
  test("three mirrors converge after one was down, and what was deleted stays deleted", async () => {
    const ports = [];
    while (ports.length < 3) ports.push(...[await freePort()].filter((port) => !ports.includes(port)));
    const peersOf = (port) => ports.filter((other) => other !== port).map((other) => `http://127.0.0.1:${other}`);
    const mirrors = [];
    for (const port of ports) mirrors.push(await testMirror(dialect, { port, peers: peersOf(port), repairMs: 100 }));
    const [a, b, c] = mirrors;
    const doomed = note(ada, "Doomed");
    await a.add(doomed);
    await expect.poll(() => c.statusOf(doomed)).toBe(200);
    await c.close();

    const unseen = note(ben, "Deleted before it arrived");
    const kept = [note(ada, "On A"), tombstone(ada, doomed), note(ben, "On B"), tombstone(ben, unseen)];
    await a.add(...kept.slice(0, 2));
    await b.add(...kept.slice(2));
    const alone = await c.again({ port: 0, peers: [] });
    await alone.add(unseen);
    await alone.close();
    for (const mirror of [a, b, await c.again()]) {
      await expect.poll(async () => (await mirror.hashes()).sort()).toEqual(kept.map(({ hash }) => hash).sort());
      expect([await mirror.post(doomed), await mirror.post(unseen)]).toEqual([410, 410]);
    }
  });

  test("a peer is verified like anyone", async () => {
    const [forged, good] = [{ ...note(ada, "Forged"), payload: { title: "Lie", body: "Lie" } }, note(ada, "Good")];
    const items = [forged, good].map((envelope, at) => ({ cursor: String(at + 1), envelope }));
    const peer = await testServer(({ url }) => ({
      json: { items: url.includes("after=0") ? items : [], results: [] },
    }));
    const mirror = await testMirror(dialect, { peers: [peer] });
    await expect.poll(() => mirror.hashes()).toEqual([good.hash]);
  });

  test("a webhook is signed, retried, and fired once by two processes", async () => {
    const received = [];
    const url = await testServer((request) => ({ status: received.push(request) === 1 ? 503 : 200 }));
    const one = await testMirror(dialect, { allowPrivate: ["127.0.0.1"] });
    const other = await one.again({ port: 0, directory: scratchDirectory() });
    const { id, secret } = await registerWebhook(one.url, { url, authors: [ada.did] }, ben);
    const [first, second, third] = ["First", "Second", "Third"].map((title) => note(ada, title));
    await one.add(first, note(ben, "Filtered"), second);
    await other.add(third);
    await expect.poll(() => received.at(-1)?.headers["webhook-id"]).toBe(third.hash);
    await expect(deleteWebhook(one.url, id, ada)).rejects.toMatchObject({ status: 404 });
    await deleteWebhook(other.url, id, ben);
    expect(received.map(({ body }) => JSON.parse(body))).toEqual([first, first, second, third]);

    const { headers, body } = received[1];
    const mac = createHmac("sha256", Buffer.from(secret.slice("whsec_".length), "base64"));
    mac.update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`);
    expect(headers["webhook-signature"]).toBe(`v1,${mac.digest("base64")}`);
  });

  test("a webhook cannot name a private address that the operator has not listed", async () => {
    const { port } = new URL(await testServer(() => ({})));
    const mirror = await testMirror(dialect);
    for (const host of ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"]) {
      await expect(registerWebhook(mirror.url, { url: `http://${host}:${port}` }, ada)).rejects.toThrow(
        /private address/,
      );
    }
    await expect(resolveDid(`did:web:localhost%3A${port}`)).rejects.toThrow(/private address/);
  });
});

test("a web page cannot reach a mirror on loopback, by its own name either", async () => {
  const { url } = await testMirror("sqlite", { publicUrl: "https://seal.example" });
  const status = async (headers) =>
    (await once(get(`${url}/index`, { headers, agent: false }), "response"))[0].resume().statusCode;
  const asked = [
    { Origin: "https://page.example" },
    { Host: "page.example" },
    { Host: "seal.example" },
    { Host: "[::1]:7421" },
  ];
  expect(await Promise.all(asked.map(status))).toEqual([403, 403, 200, 200]);
});
