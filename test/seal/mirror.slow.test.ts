import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { describe, expect, test } from "vitest";
import { canonicalJson, FsStore, generateKeypair, signRotation } from "../../src/seal/index.ts";
import { cleanUp } from "../harness/clean-up.ts";
import { dialects } from "../harness/databases.ts";
import { scratchDirectory } from "../harness/scratch.ts";
import { note, sign, testMirror, tombstone } from "./mirrors.ts";

const [ada, ben, cat] = [generateKeypair(), generateKeypair(), generateKeypair()];

async function openStream(url, headers) {
  const { body } = await fetch(url, { headers });
  const events = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  cleanUp(() => events.cancel().catch(() => {}));
  return async () => (await events.read()).value;
}

describe.each(dialects)("a mirror on %s", (dialect) => {
  test("takes any spelling, serves the canonical one, and refuses what is not genuine", async () => {
    const mirror = await testMirror(dialect);
    const document = note(ada, "Grüße", "a\u0000b");
    const raw = (body) => fetch(`${mirror.url}/documents`, { method: "POST", body }).then(({ status }) => status);
    expect(await mirror.statusOf(document)).toBe(404);
    expect(await raw(JSON.stringify(document, null, 4).replace("ü", "\\u00fc"))).toBe(201);
    expect(await mirror.post(document)).toBe(200);
    expect(await (await mirror.send("GET", `/documents/${document.hash}`)).text()).toBe(canonicalJson(document));
    expect(await mirror.post({ ...document, payload: { title: "T", body: "B" } })).toBe(400);
    expect(await mirror.post({ ...document, payload: { body: "x".repeat(300_000) } })).toBe(413);
    expect([await raw("{"), await raw("null"), await mirror.post(sign(ada, "claim", {}))]).toEqual([400, 400, 400]);

    const documents = [note(ada, "New"), document, { ...note(ben, "Forged"), signature: document.signature }, 7];
    const { results } = await (await mirror.send("POST", "/documents/batch", { documents })).json();
    expect(results.map(({ status }) => status)).toEqual([201, 200, 400, 400]);
    expect((await mirror.send("POST", "/documents/batch", { documents: Array(1001).fill(0) })).status).toBe(400);
    expect(await mirror.client.info()).toMatchObject({ documentCount: 2, founding: { author: mirror.root.did } });
  });

  test("judges each document of a large batch by itself, wherever it stands", async () => {
    const mirror = await testMirror(dialect);
    const rotation = signRotation(ben, cat, "scheduled");
    const faults = {
      0: { ...note(ben, "Forged"), signature: rotation.signature },
      24: "no envelope",
      25: sign(ben, "key-rotation", { ...rotation.payload, proof: rotation.signature }),
      249: { ...note(ben, "Altered"), payload: { title: "T", body: "B" } },
      299: { ...note(ben, "Last"), signature: rotation.signature },
    };
    const documents = Array.from({ length: 300 }, (_, at) => faults[at] ?? note(ada, `Note ${at}`));
    const results = await mirror.client.publishBatch(documents);
    expect(results.flatMap(({ error }, at) => (error ? `${at} ${error.code}` : []))).toEqual([
      "0 bad_signature",
      "24 invalid_envelope",
      "25 bad_signature",
      "249 bad_hash",
      "299 bad_signature",
    ]);
    expect(await mirror.client.info()).toMatchObject({ documentCount: 295 });
  });

  test("lists in order of arrival, by every filter", async () => {
    const mirror = await testMirror(dialect);
    const first = note(ada, "First");
    const reply = sign(
      ben,
      "claim",
      { statement: "Old" },
      { replyTo: first.hash, to: [ada.did], createdAt: "2020-01-01T00:00:00Z" },
    );
    const last = sign(ada, "claim", { statement: `Thanks, ${ben.did}.` }, { replyTo: reply.hash });
    await mirror.add(first, reply, last);
    const { next } = await mirror.client.index({ limit: 1 });
    for (const [query, expected] of [
      [{ since: "2024-01-01" }, [first, reply, last]],
      [{ since: "2999-01-01" }, []],
      [{ after: next }, [reply, last]],
      [{ type: "claim", author: ada.did }, [last]],
      [{ to: ada.did }, [reply]],
      [{ mentions: ben.did }, [last]],
      [{ replyTo: first.hash }, [reply]],
    ]) {
      expect(await mirror.hashes(query)).toEqual(expected.map(({ hash }) => hash));
    }
    const listed = async (path) => (await (await mirror.send("GET", path)).json()).items.map(({ hash }) => hash);
    expect(await listed(`/references/${reply.hash}`)).toEqual([last.hash]);
    expect(await listed(`/authors/${ben.did}`)).toEqual([reply.hash]);
    expect((await mirror.client.thread(reply.hash)).items).toEqual([first, reply, last]);
    expect(await mirror.client.profile(ada.did)).toMatchObject({ documentCount: 2, types: { knowledge: 1, claim: 1 } });
  });

  test("remembers nonces across a restart", async () => {
    const mirror = await testMirror(dialect);
    const call = {
      capability: note(ben, "C").hash,
      provider: ben.did,
      nonce: "once",
      expiresAt: "2099-01-01T00:00:00Z",
    };
    expect(await mirror.post(sign(ada, "invocation", { ...call, input: 1 }))).toBe(201);
    await mirror.close();
    const restarted = await mirror.again({ port: 0 });
    expect(await restarted.post(sign(ada, "invocation", { ...call, input: 2 }))).toBe(409);
    expect(await restarted.post(sign(cat, "invocation", { ...call, input: 2 }))).toBe(201);
  });

  test("counts quotas by signing key, and not for forgeries or repeats", async () => {
    const mirror = await testMirror(dialect, {
      rateLimits: { documentsPerHour: 2, tombstonesPerHour: 1, requestsPerMinute: 9 },
    });
    const [one, two] = [note(ada, "One"), note(ada, "Two")];
    const statuses = [];
    for (const each of [one, one, { ...two, signature: one.signature }, two]) statuses.push(await mirror.post(each));
    expect(statuses).toEqual([201, 200, 400, 201]);
    const refused = await mirror.send(
      "POST",
      "/documents",
      sign(ada, "claim", { statement: "S" }, { author: "did:web:example.com" }),
    );
    expect([refused.status, Number(refused.headers.get("retry-after")) > 0]).toEqual([429, true]);
    expect([await mirror.post(tombstone(ada, one)), await mirror.post(tombstone(ada, two))]).toEqual([201, 429]);
    expect([await mirror.post(note(ben, "B")), await mirror.statusOf(two), await mirror.statusOf(two)]).toEqual([
      201, 200, 429,
    ]);
  });

  test("nobody spends a key's quota by repeating what it signed", async () => {
    const mirror = await testMirror(dialect, { rateLimits: { documentsPerHour: 2 }, allowUnregisteredTypes: true });
    const heartbeat = sign(ada, "heartbeat", { expiresAt: "2099-01-01T00:00:00Z" });
    const copied = note(ada, "From another mirror");
    const results = await mirror.client.publishBatch([heartbeat, heartbeat, copied, copied, note(ada, "Her own")]);
    expect(results.map(({ status }) => status)).toEqual([400, 400, 201, 200, 201]);
  });

  test("a stream is filtered, and resumes with no gap or repeat", async () => {
    const mirror = await testMirror(dialect);
    const url = `${mirror.url}/stream?author=${ada.did}`;
    const next = await openStream(url);
    const [one, two, three] = ["One", "Two", "Three"].map((title) => note(ada, title));
    await mirror.add(note(ben, "Other"), one, two);
    const event = await next();
    expect(JSON.parse(event.data)).toEqual(one);
    const resumed = await openStream(url, { "Last-Event-ID": event.id });
    await mirror.add(three);
    expect([await resumed(), await resumed()].map(({ data }) => JSON.parse(data))).toEqual([two, three]);
  });

  test("a tombstone erases from the log, the index and the store, whichever arrives first", async () => {
    const folder = scratchDirectory();
    const mirror = await testMirror(dialect, { store: new FsStore(folder) });
    const [early, late] = [note(ada, "Early", "zanzibarquux"), note(ada, "Late", "zanzibarquux")];
    await mirror.add(early, tombstone(ben, early), tombstone(ada, late));
    expect(await mirror.titles("zanzibarquux")).toEqual(["Early"]);
    await expect(mirror.client.delete(tombstone(ben, early))).rejects.toMatchObject({ status: 403 });
    const deletion = tombstone(ada, early);
    await mirror.client.delete(deletion);
    expect([await mirror.post(late), await mirror.post(early), await mirror.statusOf(early)]).toEqual([410, 410, 410]);
    await expect(mirror.client.delete(tombstone(ada, deletion))).rejects.toMatchObject({ status: 403 });
    expect([await mirror.titles("zanzibarquux"), await mirror.hashes({ type: "knowledge" })]).toEqual([[], []]);

    const { directory, databaseUrl } = mirror.settings;
    const files = [folder, directory, ...(dialect === "sqlite" ? [dirname(databaseUrl)] : [])]
      .flatMap((each) => readdirSync(each, { recursive: true, withFileTypes: true }))
      .flatMap((entry) => (entry.isFile() && !entry.name.endsWith("-shm") ? join(entry.parentPath, entry.name) : []));
    expect(files.filter((file) => readFileSync(file).includes("zanzibarquux"))).toEqual([]);
  });

  test("a successor's tombstone hides, until the identity is disputed", async () => {
    const mirror = await testMirror(dialect);
    const [before, after] = [note(ada, "Before"), note(ada, "After")];
    await mirror.add(before, signRotation(ada, ben, "compromise"), after, tombstone(ben, before));
    expect(await mirror.statusOf(before)).toBe(410);
    expect((await mirror.client.standing(after.hash)).marks).toEqual(["unendorsed"]);
    await mirror.add(signRotation(ada, cat, "compromise"));
    expect(await mirror.titles("before")).toEqual(["Before"]);
    expect(await mirror.client.profile(ada.did)).toMatchObject({ disputed: true, keys: [ada.did] });
  });

  test("a custom type needs its schema, unless the operator allows any", async () => {
    const mirror = await testMirror(dialect);
    const recipe = sign(ben, "recipe", { serves: 2 });
    expect(await mirror.post(recipe)).toBe(400);
    const define = (key, jsonSchema) => sign(key, "schema", { typeName: "recipe", version: 1, jsonSchema });
    await mirror.add(define(ada, { required: ["serves"] }), recipe, define(cat, {}));
    await expect(mirror.client.publish(sign(cat, "recipe", {}))).rejects.toThrow(/required property 'serves'/);
    expect(await (await testMirror(dialect, { allowUnregisteredTypes: true })).post(recipe)).toBe(201);
  });

  test("two processes on one database each find what the other acknowledged, and what it withheld", async () => {
    const one = await testMirror(dialect);
    const other = await one.again({ port: 0, directory: scratchDirectory() });
    const document = note(ada, "Shared");
    await one.add(document);
    expect(await other.titles("shared")).toEqual(["Shared"]);
    await one.withhold(document.hash);
    expect([await other.titles("shared"), await other.post(document)]).toEqual([[], 410]);
    await one.withhold(document.hash, false);
    expect(await other.titles("shared")).toEqual(["Shared"]);
  });
});
