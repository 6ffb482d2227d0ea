import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { dialects } from "../harness/databases.ts";
import { actor } from "../harness/hub.ts";
import { canonScript, createMachine, watch } from "../harness/machine.ts";
import { scratchDirectory } from "../harness/scratch.ts";
import { as, begin } from "../hub/raw.ts";
import { hubMachine } from "./lived-in-hub.ts";

describe.each(dialects)("on %s", (dialect) => {
  test("on SIGTERM a request under way is finished, streams end, and the hub exits with 0", async () => {
    const machine = await hubMachine(dialect);
    const running = await machine.serve(["hub", "--port", "0"]);
    const { url } = running.ready;
    const owner = await actor(url, (await machine.hub("token", "owner")).stdout);
    const room = await owner.createRoom([]);
    const stream = await fetch(`${url}/api/v1/events`, { headers: as(owner) });
    const slow = begin(url, "POST", `rooms/${room.id}/messages`, { ...as(owner), Expect: "100-continue" });
    await once(slow.sending, "continue");
    const stopping = running.stop();
    await stream.text();
    expect((await slow.finish({ clientId: "last", text: "Just in time" })).status).toBe(201);
    expect(await stopping).toMatchObject({ exitCode: 0 });

    const again = await machine.start();
    expect(await (await actor(again.url, owner.token)).messages(room)).toMatchObject([{ text: "Just in time" }]);
    expect(await again.hub.db.selectFrom("presence").selectAll().execute()).toEqual([]);
  });
});

const OWN_MOUNTS = ["--user", "--map-root-user", "--mount"];
const canMount = spawnSync("unshare", [...OWN_MOUNTS, "mount", "-t", "tmpfs", "none", scratchDirectory()]).status === 0;
if (!canMount) process.stderr.write("Skipping the test of a full disk, which needs Linux user namespaces.\n");

test.skipIf(!canMount)("a full disk refuses messages and files, loses nothing, and needs no restart", async () => {
  const [machine, disk] = [createMachine(), scratchDirectory()];
  const script = `mount -t tmpfs -o size=8m none "$CANON_HOME" && "$@" token owner > token && exec "$@" --port 0 --json`;
  const command = [...OWN_MOUNTS, "sh", "-c", script, "sh", process.execPath, canonScript, "hub"];
  const hub = watch(machine.spawn("unshare", command, { env: { CANON_HOME: disk }, stdin: "ignore" }));
  const { url } = JSON.parse(await hub.firstLine());
  const owner = await actor(url, (await machine.spawn("cat", ["token"])).stdout);
  const room = await owner.createRoom([]);
  const stream = await owner.listen();
  const acknowledged = [await owner.say(room, "Before")];
  const ballast = `/proc/${hub.pid}/root${disk}/ballast`;
  expect(() => writeFileSync(ballast, Buffer.alloc(8 * 1024 * 1024))).toThrow("ENOSPC");

  const full = { status: 507, code: "disk_full" };
  const attempts = await Promise.allSettled([10, 99_000, 10, 99_000].map((size) => owner.say(room, "x".repeat(size))));
  acknowledged.push(...attempts.flatMap(({ value }) => value ?? []));
  expect([attempts[1].reason, attempts[3].reason]).toMatchObject([full, full]);
  await expect(owner.upload(room, "file", "x".repeat(99_000))).rejects.toMatchObject(full);
  expect(await owner.messages(room)).toEqual(acknowledged);

  rmSync(ballast);
  acknowledged.push(await owner.say(room, "After"));
  expect(await owner.messages(room)).toEqual(acknowledged);
  await expect.poll(() => stream.of("message.created")).toEqual(acknowledged);
});
