import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { newSecret } from "../../src/local/secrets.ts";
import { CapabilityProvider, generateKeypair, invokeAndWait, startHeartbeat } from "../../src/seal/index.ts";
import { cleanUp } from "../harness/clean-up.ts";
import { dialects } from "../harness/databases.ts";
import { checkout, createMachine, watch } from "../harness/machine.ts";
import { scratchDirectory } from "../harness/scratch.ts";
import { sign, testMirror, tombstone } from "./mirrors.ts";

const [provider, stranger] = [generateKeypair(), generateKeypair()];
const DOUBLE = {
  name: "double",
  description: "Doubles a number",
  inputSchema: { type: "number" },
  outputSchema: { type: "number" },
  payment: { price: "0.01" },
};

async function provide(mirror, handler, options = {}) {
  const settings = { mirror, keypair: provider, directory: scratchDirectory(), retryMs: 20, onError() {}, ...options };
  const running = new CapabilityProvider(settings).offer(DOUBLE, handler);
  cleanUp(() => running.stop());
  const [capability] = await running.start();
  return {
    capability,
    stop: () => running.stop(),
    again: (changes) => provide(mirror, handler, { ...settings, ...changes }),
  };
}

function invocationOf(capability, input, changes = {}) {
  const expiresAt = new Date(Date.now() + 600_000).toISOString();
  const payload = { capability, provider: provider.did, input, nonce: randomUUID(), expiresAt, ...changes };
  return sign(stranger, "invocation", payload, { to: [provider.did] });
}

async function answerTo(mirror, { hash }) {
  return (await mirror.client.index({ replyTo: hash, wait: 25 })).items[0]?.envelope.payload;
}

describe.each(dialects)("invocation on %s", (dialect) => {
  test("a provider's outcome counts once the caller countersigns it", async () => {
    const mirror = await testMirror(dialect);
    const { capability } = await provide(mirror.url, (n) => n * 2);
    const call = { mirror: mirror.url, keypair: mirror.root, capability, input: 21 };
    expect(await invokeAndWait({ ...call, countersign: false })).toMatchObject({ success: true, result: 42 });
    expect((await mirror.client.standing(capability)).groundingDepth).toBeNull();
    await invokeAndWait(call);
    expect(await mirror.client.resolve("doubles")).toMatchObject([
      { groundingDepth: 0, envelope: { payload: DOUBLE } },
    ]);
  });

  test("heartbeats stay fresh, leave one copy of the capability, and let it be deleted", async () => {
    const mirror = await testMirror(dialect);
    const { first, stop } = await startHeartbeat({
      mirror: mirror.url,
      keypair: provider,
      capabilities: [DOUBLE],
      intervalMs: 20,
    });
    cleanUp(stop);
    await expect
      .poll(async () => (await mirror.client.resolve("doubles"))[0].presence.createdAt > first.createdAt)
      .toBe(true);
    const [hash, ...copies] = await mirror.hashes();
    expect(copies).toEqual([]);
    await mirror.client.delete(tombstone(provider, { hash }));
    for (const _ of ["the beat under way", "a whole one"]) {
      const now = new Date().toISOString();
      await expect.poll(async () => (await mirror.client.presence(provider.did)).createdAt > now).toBe(true);
    }
    expect(await mirror.hashes({ type: "capability" })).toEqual([]);
  });
});

test("input and output are checked on both sides, and no secret leaves in a result or an error", async () => {
  const mirror = await testMirror();
  const secret = newSecret("api");
  const behaviours = [() => "text", () => Promise.reject(new Error(`Bad ${secret}`))];
  const { capability } = await provide(mirror.url, (n) => behaviours[n]());
  const invoke = (input) => invokeAndWait({ mirror: mirror.url, keypair: stranger, capability, input });
  await expect(invoke("one")).rejects.toMatchObject({ code: "invalid_input" });
  expect(await invoke(0)).toMatchObject({ success: false, error: expect.stringContaining("output must be number") });
  expect(await invoke(1)).toMatchObject({ success: false, error: expect.stringContaining("held a secret") });
  const unchecked = invocationOf(capability, "one");
  await mirror.add(unchecked);
  expect((await answerTo(mirror, unchecked)).evidence).toMatch(/input must be number/);
});

test("a call that has expired, or is bound to another provider, does not run", async () => {
  const mirror = await testMirror();
  const ran = [];
  const { capability } = await provide(mirror.url, (n) => ran.push(n), { concurrency: 1 });
  const good = invocationOf(capability, 3);
  await mirror.add(
    invocationOf(capability, 1, { expiresAt: "2020-01-01T00:00:00Z" }),
    invocationOf(capability, 2, { provider: stranger.did }),
    good,
  );
  await answerTo(mirror, good);
  expect(ran).toEqual([3]);
});

test("only the provider can answer, and its result is checked", async () => {
  const mirror = await testMirror();
  const capability = sign(provider, "capability", DOUBLE);
  await mirror.add(capability);
  const call = { mirror: mirror.url, keypair: mirror.root, capability: capability.hash, input: 1 };
  const waiting = invokeAndWait(call);
  const [{ hash }] = (await mirror.client.index({ type: "invocation", wait: 25 })).items;
  const answer = (key, result) => sign(key, "outcome", { target: hash, success: true, result }, { replyTo: hash });
  await mirror.add(answer(stranger, 666), answer(provider, "two"));
  expect(await waiting).toMatchObject({ success: false, countersignature: { payload: { success: false } } });
  await expect(invokeAndWait({ ...call, timeoutMs: 50 })).rejects.toMatchObject({ code: "timed_out" });
});

test("an answer that could not be sent outlives the provider, and the call is not run again", async () => {
  const mirror = await testMirror();
  let runs = 0;
  const failing = (url, init) => (runs > 0 ? Promise.resolve(new Response("", { status: 503 })) : fetch(url, init));
  const first = await provide({ url: mirror.url, fetch: failing }, () => ++runs);
  const invocation = invocationOf(first.capability, 1);
  await mirror.add(invocation);
  await expect.poll(() => runs).toBe(1);
  await expect(first.again()).rejects.toThrow(/already providing/);
  await first.stop();
  expect(await mirror.hashes({ type: "outcome" })).toEqual([]);
  await first.again({ mirror: mirror.url, concurrency: 1 });
  expect(await answerTo(mirror, invocation)).toMatchObject({ success: true, result: 1 });
  const later = invocationOf(first.capability, 1);
  await mirror.add(later);
  expect((await answerTo(mirror, later)).result).toBe(2);
});

test("a provider killed during a call reports it after a restart, and does not run it twice", async () => {
  const mirror = await testMirror();
  const machine = createMachine();
  const runs = join(machine.home, "runs");
  const program = `
    import { appendFileSync } from "node:fs";
    import { CapabilityProvider, keypairFromSeed } from "canon";
    const keypair = keypairFromSeed(Uint8Array.of(${provider.privateKey}));
    const provider = new CapabilityProvider({ mirror: "${mirror.url}", keypair });
    provider.offer(${JSON.stringify(DOUBLE)}, () => new Promise(() => appendFileSync("${runs}", "ran")));
    console.log(...(await provider.start()));`;
  const start = () => watch(machine.spawn(process.execPath, ["--input-type=module", "-e", program], { cwd: checkout }));
  const first = start();
  const invocation = invocationOf(await first.firstLine(), 1);
  await mirror.add(invocation);
  await expect.poll(() => existsSync(runs) && readFileSync(runs, "utf8")).toBe("ran");
  await first.stop("SIGKILL");
  await start().firstLine();
  expect(await answerTo(mirror, invocation)).toMatchObject({
    success: false,
    evidence: expect.stringContaining("not run again"),
  });
  expect(readFileSync(runs, "utf8")).toBe("ran");
});
