import { randomUUID } from "node:crypto";
import { join } from "node:path";
import {
  FsStore,
  generateKeypair,
  loadIdentity,
  registerWebhook,
  signRotation,
  startHeartbeat,
} from "../../../src/seal/index.ts";
import { CallLedger } from "../../../src/seal/invoke/call-ledger.ts";
import { citing, note, outcome, sign, testMirror, testServer, tombstone } from "../../seal/mirrors.ts";

/** A key that has been rotated, the local store, an export, a mirror with its store, and a provider's ledger. */
export async function recordSeal(machine) {
  const seal = async (...args) =>
    JSON.parse((await machine.canon(["seal", ...args, "--json"], { reject: true })).stdout);
  const first = await seal("remember", "Signed by the first key");
  await seal("rotate-key");
  const second = await seal("remember", "Signed by the second key");
  await seal("verify-founder");
  await seal("export", "export.jsonl");
  const { current, retired } = await loadIdentity(join(machine.canonHome, "seal/key.json"));

  const directory = join(machine.canonHome, "seal/mirror");
  const mirror = await testMirror("sqlite", {
    directory,
    databaseUrl: join(directory, "documents.db"),
    founder: current,
    store: new FsStore(join(machine.home, "store")),
    allowPrivate: ["127.0.0.1"],
  });
  const [before, after] = [generateKeypair(), generateKeypair()];
  const [kept, erased, withheld] = ["Pin the driver", "A mistake", "Not for showing"].map((title) =>
    note(before, title),
  );
  await mirror.add(kept, erased, withheld, outcome(current, kept), tombstone(before, erased));
  await mirror.add(signRotation(before, after, "scheduled"), note(after, "Why", "Why", citing(kept, "supports")));
  await mirror.withhold(withheld.hash);
  await (await startHeartbeat({ mirror: mirror.url, keypair: current })).stop();
  const hook = { url: await testServer(() => ({})), authors: [generateKeypair().did] };
  const webhook = (await registerWebhook(mirror.url, hook, current)).id;
  const held = await mirror.hashes();
  await mirror.close();

  const ledger = await CallLedger.open(join(machine.home, "provider"));
  const expiresAt = new Date(Date.now() + 600_000).toISOString();
  const calls = [1, 2, 3].map((input) =>
    sign(after, "invocation", { capability: kept.hash, provider: current.did, input, nonce: randomUUID(), expiresAt }),
  );
  for (const call of calls) await ledger.begin(call);
  await ledger.answer(calls[0], outcome(current, calls[0]));
  await ledger.markSent((await ledger.unsent())[0].id);
  const unsent = outcome(current, calls[1]);
  await ledger.answer(calls[1], unsent);
  await ledger.close();

  return {
    at: new Date().toISOString(),
    dids: [retired[0].did, current.did],
    notes: [first.hash, second.hash],
    mirror: { held, kept, erased, withheld, webhook },
    ledger: { calls, unsent },
  };
}
