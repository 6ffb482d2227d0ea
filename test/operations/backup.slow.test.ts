import { createECDH } from "node:crypto";
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { pruneEvents } from "../../src/hub/events/log.ts";
import { dialects } from "../harness/databases.ts";
import { actor, registerAgent } from "../harness/hub.ts";
import { scratchDirectory } from "../harness/scratch.ts";
import { statusOf } from "../hub/raw.ts";
import { testMirror } from "../seal/mirrors.ts";
import { everyRow, hubMachine, moveIn } from "./lived-in-hub.ts";

const newFolder = () => join(scratchDirectory(), "backup");
const refusal = (words) => ({ exitCode: 1, stderr: expect.stringMatching(words) });

describe.each(dialects)("a hub on %s", (dialect) => {
  test("is restored over itself only when stopped, keeps what it replaces, and makes old cursors reload", async () => {
    const [machine, folder] = [await hubMachine(dialect), newFolder()];
    const server = await machine.start();
    const owner = await server.person("owner");
    const room = await owner.createRoom([]);
    await owner.say(room, "In the backup");
    await machine.hub("backup", folder);
    await owner.say(room, "After it");
    const [{ cursor }] = (await owner.listen()).of("stream.ready");
    expect(await machine.hub("restore", folder)).toMatchObject(refusal("is in use"));
    await server.close();

    const { replaced } = JSON.parse((await machine.hub("restore", folder, "--json")).stdout);
    const restored = await server.again();
    for (const text of ["New", "Newer"]) await owner.say(room, text);
    expect((await owner.listen(cursor)).events[0].type).toBe("stream.reload");
    const said = async () => (await owner.messages(room)).map(({ text }) => text);
    expect(await said()).toEqual(["In the backup", "New", "Newer"]);

    const [{ cursor: later }] = (await owner.listen()).of("stream.ready");
    await restored.close();
    await machine.hub("restore", replaced);
    await server.again();
    expect(await said()).toEqual(["In the backup", "After it"]);
    expect((await owner.listen(later)).events[0].type).toBe("stream.reload");
  });

  test("keeps out whoever was revoked since the backup, and nobody else, through one restore after another", async () => {
    const [machine, folder] = [await hubMachine(dialect), newFolder()];
    const server = await machine.start({ allowPrivate: ["127.0.0.1"] });
    const [owner, leaver] = [await server.person("owner"), await server.person("leaver")];
    const [agent, leaked] = [await registerAgent(leaver), await server.person("owner")];
    const keys = { p256dh: createECDH("prime256v1").generateKeys("base64url"), auth: "A".repeat(22) };
    await leaked.call(api.subscribePush, { body: { endpoint: `${server.url}/push-service`, keys } });
    await machine.hub("backup", folder);
    await leaked.call(api.signOut);
    await owner.call(api.removePerson, { params: leaver });
    const newcomer = await server.person("newcomer");
    await server.close();

    async function whoGetsIn() {
      const { hub, close } = await server.again();
      expect(await hub.db.selectFrom("push_subscriptions").selectAll().execute()).toEqual([]);
      const statuses = [owner, newcomer, leaked, leaver, agent].map(({ call }) => statusOf(call(api.me)));
      return Promise.all(statuses).finally(close);
    }
    const { replaced, revokedSince } = JSON.parse((await machine.hub("restore", folder, "--json")).stdout);
    expect(revokedSince).toEqual({ credentials: 3, removed: ["claude", "leaver"] });
    expect((await machine.hub("restore", folder)).stdout).toContain("stay revoked: 3.");
    expect(await whoGetsIn()).toEqual([200, 401, 401, 401, 401]);
    await machine.hub("restore", replaced);
    expect(await whoGetsIn()).toEqual([200, 200, 401, 401, 401]);
  });
});

test("a backup that is damaged, unfinished or newer is refused, and so is a folder or hub that is not one", async () => {
  const [machine, empty, folder] = [await hubMachine("sqlite"), await hubMachine("sqlite"), newFolder()];
  expect(await machine.hub("backup", folder)).toMatchObject(refusal("no hub at"));
  const owner = await (await machine.start()).person("owner");
  const file = await owner.upload(await owner.createRoom([]), "a", "b");
  await machine.hub("backup", folder);
  expect(await machine.hub("backup", folder)).toMatchObject(refusal("is not empty"));
  expect(await machine.hub("backup", join(folder, "hub.db"))).toMatchObject(refusal("is a file"));
  expect(await empty.hub("restore", join(folder, "hub.db"))).toMatchObject(refusal("is not a backup"));
  expect(readdirSync(folder).sort()).toEqual(["backup.json", "blobs", "hub.db"]);

  writeFileSync(empty.databaseUrl, "Not a database, though long enough to have a header.".repeat(9));
  expect(await empty.hub("restore", folder)).toMatchObject(refusal("test.db is damaged. Move it"));
  rmSync(empty.databaseUrl);
  appendFileSync(join(folder, "blobs/attachments", file.id), "!");
  expect(await empty.hub("restore", folder)).toMatchObject(refusal(`${file.id} has changed`));
  const manifest = join(folder, "backup.json");
  writeFileSync(manifest, readFileSync(manifest, "utf8").replace('"version": 1', '"version": 2'));
  expect(await empty.hub("restore", folder)).toMatchObject(refusal("update Canon"));
  rmSync(manifest);
  expect(await empty.hub("restore", folder)).toMatchObject(refusal("did not finish"));
  expect(existsSync(empty.databaseUrl)).toBe(false);
});

test("a wrong file store is refused and a lost file is named, and a standalone mirror's database is no target", async () => {
  const [machine, mirrors, folder] = [await hubMachine("sqlite"), await hubMachine("sqlite"), newFolder()];
  const server = await machine.start();
  const owner = await server.person("owner");
  const room = await owner.createRoom([]);
  const [lost] = [await owner.upload(room, "a", "b"), await owner.upload(room, "c", "d")];
  await server.close();
  const store = join(machine.canonHome, "hub/blobs");
  expect(await machine.hub("backup", join(store, "monday"))).toMatchObject(refusal("inside the hub's file store"));
  rmSync(join(store, "attachments", lost.id));
  expect(await machine.hub("backup", folder, "--blob-url", scratchDirectory())).toMatchObject(refusal("--blob-url"));
  expect(await machine.hub("backup", folder)).toMatchObject(refusal(`lacks 1 of its attachments, such as ${lost.id}`));
  await (await testMirror("sqlite", { databaseUrl: mirrors.databaseUrl })).close();
  expect(await mirrors.hub("restore", folder)).toMatchObject(refusal("holds a Seal mirror"));
  expect(await machine.hub("migrate", "--to", mirrors.databaseUrl)).toMatchObject(refusal("holds a Seal mirror"));
});

describe.skipIf(!dialects.includes("postgres"))("canon hub migrate", () => {
  test("moves every row and file to PostgreSQL, where a stream carries on from its cursor", async () => {
    const [from, to, blobUrl] = [await hubMachine("sqlite"), await hubMachine("postgres"), scratchDirectory()];
    const server = await from.start();
    const { owner, notes, whatIsThere } = await moveIn(server);
    const before = await whatIsThere(owner);
    const stream = await owner.listen();
    const migrate = () => from.hub("migrate", "--to", to.databaseUrl, "--to-blob-url", blobUrl);
    expect(await migrate()).toMatchObject(refusal("is in use"));
    await server.close();
    await (await to.start()).close();

    expect(await migrate()).toMatchObject({ exitCode: 0 });
    expect(await everyRow(to.databaseUrl)).toEqual(await everyRow(from.databaseUrl));
    expect(await migrate()).toMatchObject(refusal("already holds a hub with people"));
    await to.start({ blobUrl, port: Number(new URL(server.url).port) });
    expect(await whatIsThere(owner)).toEqual(before);
    await owner.say(notes, "On PostgreSQL");
    await stream.next("message.created");
    expect(stream.of("stream.reload")).toEqual([]);
  });

  test("a log that was pruned to nothing carries on from where it was", async () => {
    const [from, to] = [await hubMachine("sqlite"), await hubMachine("postgres")];
    const server = await from.start();
    const owner = await server.person("owner");
    const room = await owner.createRoom([]);
    const [{ cursor }] = (await owner.listen()).of("stream.ready");
    await server.hub.write(({ db }) => pruneEvents(db, "9999"));
    await server.close();
    await from.hub("migrate", "--to", to.databaseUrl);
    const moved = await actor((await to.start()).url, owner.token);
    await moved.say(room, "Next");
    expect((await moved.listen(cursor)).events[0].type).toBe("message.created");
  });
});

test.skipIf(process.platform !== "linux")("a backup into a place that takes no folders is refused", async () => {
  const machine = await hubMachine("sqlite");
  await machine.start();
  expect(await machine.hub("backup", "/proc/backups/today")).toMatchObject(refusal("/proc/backups cannot be made"));
});
