import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { deleteWebhook, FsStore, loadIdentity } from "../../src/seal/index.ts";
import { CallLedger } from "../../src/seal/invoke/call-ledger.ts";
import { pinnedFounder } from "../../src/seal/session/founder-pins.ts";
import { cleanUp } from "../harness/clean-up.ts";
import { testMirror } from "../seal/mirrors.ts";
import { machineFrom, sets } from "./stored-files.ts";

describe.each(sets())("from set %s", (set) => {
  test("the key file, the pinned founder and the local store open", async () => {
    const { canon, canonHome, home, expected } = machineFrom(set, /^(\.canon\/seal\/|export)/);
    const { dids } = expected("seal");
    const { current, retired, rotations } = await loadIdentity(join(canonHome, "seal/key.json"));
    expect([retired[0].did, current.did, rotations.length]).toEqual([...dids, 1]);
    const pinName = join(canonHome, "seal/store");
    expect((await pinnedFounder(join(canonHome, "seal/founders.json"), { pinName })).founder).toBe(dids[0]);
    expect((await canon(["seal", "export"])).stdout).toBe(readFileSync(join(home, "export.jsonl"), "utf8").trim());
  });

  test("an export is imported", async () => {
    const { canon, expected } = machineFrom(set, /^export/);
    const mirror = await testMirror();
    const { stdout } = await canon(["seal", "import", "export.jsonl", "--json"], {
      env: { CANON_SEAL_MIRROR: mirror.url },
    });
    expect(JSON.parse(stdout)).toMatchObject({ imported: 3, faults: [] });
    expect(await mirror.hashes({ type: "knowledge" })).toEqual(expected("seal").notes);
  });

  test("a mirror serves what it held, and neither what was erased nor what was withheld", async () => {
    const { canonHome, expected } = machineFrom(set, /^\.canon\/seal\//);
    const { dids, mirror: recorded } = expected("seal");
    const { held, kept, erased, withheld, webhook } = recorded;
    const directory = join(canonHome, "seal/mirror");
    const mirror = await testMirror("sqlite", { directory, databaseUrl: join(directory, "documents.db") });
    expect([mirror.founder, await mirror.hashes()]).toEqual([dids[1], held]);
    expect(await mirror.client.resolve("driver")).toMatchObject([{ envelope: kept, groundingDepth: 0 }]);
    expect(await mirror.post(erased)).toBe(410);
    await expect(mirror.client.document(withheld.hash)).rejects.toMatchObject({ code: "withheld" });
    const { current } = await loadIdentity(join(canonHome, "seal/key.json"));
    await deleteWebhook(mirror.url, webhook, current);
    await expect(deleteWebhook(mirror.url, webhook, current)).rejects.toMatchObject({ status: 404 });
  });

  test("a mirror is rebuilt from a store", async () => {
    const { home, expected } = machineFrom(set, /^store\//);
    const { held, erased } = expected("seal").mirror;
    const mirror = await testMirror("sqlite", { store: new FsStore(join(home, "store")) });
    expect(await mirror.hashes()).toEqual(expect.arrayContaining(held));
    expect(await mirror.post(erased)).toBe(410);
  });

  test("a provider knows what it has begun, and what it has yet to send", async () => {
    const { home, expected } = machineFrom(set, /^provider\//);
    const { calls, unsent } = expected("seal").ledger;
    const ledger = await CallLedger.open(join(home, "provider"));
    cleanUp(() => ledger.close());
    expect([await ledger.unsent(), await ledger.unfinished()]).toMatchObject([[{ document: unsent }], [calls[2]]]);
    expect(await ledger.begin(calls[1])).toBe(false);
  });
});
