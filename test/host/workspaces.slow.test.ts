import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { quickAgent } from "../harness/agent.ts";
import { call } from "../harness/model.ts";
import { git, gitProject, writeFiles } from "../harness/project.ts";

describe("a host with several projects", () => {
  let t;
  let root;
  let descriptor;
  const projectId = (name) => descriptor.projects.find((each) => each.name === name).id;
  const newRoom = () => t.owner.createRoom([t.agent]);
  const detailsOf = async (room) => {
    await expect.poll(async () => (await t.session(room)).details).not.toBeNull();
    return (await t.session(room)).details;
  };

  beforeAll(async () => {
    t = await quickAgent({ start: false });
    root = join(t.machine.home, "my dév");
    gitProject(join(root, "café [shop]"), { "a.txt": "one\n", ".gitignore": ".env\nset-up\n" });
    writeFiles(join(root, "café [shop]"), {
      ".env": "KEY=1",
      ".canon/config.json": { setup: "echo ran >> set-up; sleep 600 &", copyFiles: [".env"] },
    });
    gitProject(join(root, "broken"), { ".canon/config.json": { setup: "echo no such package >&2; exit 1" } });
    git(writeFiles(join(root, "unborn"), {}), "init", "-q");
    writeFiles(join(root, "plain"), { "go.mod": "" });
    mkdirSync(join(root, "photos"));
    symlinkSync(t.project, join(root, "leads-out"));
    symlinkSync(root, join(t.machine.home, "dev"));
    await t.startHost([
      "--cwd",
      join(t.machine.home, "dev", "unborn"),
      "--workspace-root",
      join(t.machine.home, "dev"),
      "--default-execution-mode",
      "worktree",
    ]);
    ({ descriptor } = await t.session());
  });

  test("it offers the projects under its root, and no mode that asks nothing", () => {
    expect(descriptor.projects.map(({ path }) => path)).toEqual(
      ["unborn", "broken", "café [shop]", "plain"].map((name) => join(root, name)),
    );
    expect(descriptor.permissionModes).not.toContain("bypassPermissions");
  });

  test("with no setup, a repository with no commits falls back to its directory; a confirmed worktree fails instead", async () => {
    await t.ask("hello");
    expect(await detailsOf(t.room)).toMatchObject({ directory: join(root, "unborn"), worktree: false });
    await t.confirmSetup({ executionMode: "worktree" });
    expect(await t.ask("hello")).toMatchObject({
      kind: "notice",
      text: expect.stringMatching(/could not be prepared.*no commits/s),
    });
  });

  test("a setup that fails stops the turn, and only the owner's own room is told why", async () => {
    const teammate = await t.hub.person("theo");
    const [own, shared] = [await newRoom(), await t.owner.createRoom([t.agent, teammate])];
    for (const room of [own, shared]) await t.confirmSetup({ projectId: projectId("broken") }, room);
    expect((await t.ask("hello", { in: own })).text).toContain("no such package");
    expect((await t.ask("hello", { in: shared })).text).not.toMatch(/package|broken/);
    expect((await teammate.call(api.getSession, { params: t.params(shared) })).private).toBeNull();
  });

  test("on a teammate's turn the setup waits for the owner, and a refusal or Stop runs nothing", async () => {
    const teammate = await t.hub.person("tess");
    const room = await t.owner.createRoom([t.agent, teammate]);
    await t.confirmSetup({ projectId: projectId("café [shop]") }, room);
    const attempt = async (respond) => {
      const message = await t.send("hello", { as: teammate, in: room });
      const card = await t.nextCard();
      expect(card).toMatchObject({
        answerer: { handle: "olivia" },
        starter: { handle: "tess" },
        details: { preview: { command: "echo ran >> set-up; sleep 600 &" } },
      });
      await respond(card);
      const { text } = await t.replyTo(message);
      return [text, existsSync(join(card.details.directory, "set-up"))];
    };
    expect(await attempt((card) => t.owner.answer(card, "deny"))).toEqual([
      expect.stringMatching(/not approved/),
      false,
    ]);
    expect(await attempt(() => teammate.command(room, t.agent, "stop"))).toEqual(["Stopped.", false]);
    expect(await attempt((card) => t.owner.answer(card, "allow"))).toEqual(["Done.", true]);
    expect((await t.ask("hello", { as: teammate, in: room })).text).toBe("Done.");
  });

  test("a worktree is set up once, though its setup leaves a server running, and its changes can be reviewed, committed and pushed", async () => {
    const project = join(root, "café [shop]");
    const remote = join(t.machine.home, "remote.git");
    git(project, "clone", "-q", "--bare", ".", remote);
    git(project, "remote", "add", "origin", remote);
    git(project, "fetch", "-q");
    writeFiles(project, { ".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n" });
    const room = await newRoom();
    await t.confirmSetup({ projectId: projectId("café [shop]") }, room);
    await t.ask("hello", { in: room });
    const { directory, branch } = await detailsOf(room);
    expect(directory.startsWith(join(t.machine.canonHome, "conversation-worktrees"))).toBe(true);
    expect(readFileSync(join(directory, ".env"), "utf8")).toBe("KEY=1");

    t.model.on(
      "write",
      ...["né.txt", "b.txt"].map((name) => call("Write", { file_path: join(directory, name), content: "new\n" })),
    );
    const message = await t.send("write", { in: room });
    await t.owner.answer(await t.nextCard(), "allow_session");
    await t.replyTo(message);
    const params = t.params(room);
    const stale = await t.owner.call(api.getDiff, { params });
    expect(stale).toMatchObject({ branch, patch: expect.stringContaining("+++ b/né.txt"), unpushedCommits: 0 });
    writeFiles(directory, { "a.txt": "changed\n" });
    const commit = (revision) => t.owner.call(api.commit, { params, body: { revision, message: "--amend $(x)" } });
    await expect(commit(stale.revision)).rejects.toThrow(/changed since you looked/);
    expect(await commit((await t.owner.call(api.getDiff, { params })).revision)).toMatchObject({ pushed: true });
    expect(git(remote, "log", "-1", "--format=%s", branch)).toBe("--amend $(x)");
    expect(git(directory, "status", "--short")).toBe("");
    expect(existsSync(join(project, "né.txt"))).toBe(false);

    await t.owner.command(room, t.agent, "new_session");
    await t.ask("hello", { in: room });
    expect((await detailsOf(room)).directory).toBe(directory);
    expect(readFileSync(join(directory, "set-up"), "utf8")).toBe("ran\n");
  });

  test.each([
    [{ projectId: "/etc" }, /project/],
    [{ permissionMode: "bypassPermissions" }, /permission mode/],
  ])("a hub that sends %o, which was not offered, runs nothing", async (choice, cause) => {
    const room = await newRoom();
    await expect(t.confirmSetup(choice, room)).rejects.toThrow(cause);
    const row = {
      room_id: room.id,
      agent_id: t.agent.id,
      setup: JSON.stringify({ ...descriptor.defaults, ...choice }),
    };
    await t.hub.hub.write(({ db }) => db.replaceInto("sessions").values(row).execute());
    const before = t.model.requests.length;
    expect(await t.ask("hello", { in: room })).toMatchObject({ kind: "notice", text: expect.stringMatching(cause) });
    await expect(t.owner.call(api.getDiff, { params: t.params(room) })).rejects.toThrow(/no longer fits/);
    expect(t.model.requests).toHaveLength(before);
  });
});

test("a start removes old attachments and long-unused worktrees, but no work", async () => {
  const t = await quickAgent({ flags: ["--default-execution-mode", "worktree"] });
  const rooms = [t.room, await t.owner.createRoom([t.agent])];
  const file = await t.owner.upload(t.room, "old.txt", "x");
  await Promise.all([t.ask("hello", { attachmentIds: [file.id] }), t.ask("hello", { in: rooms[1] })]);
  const directories = () => Promise.all(rooms.map(async (room) => (await t.session(room)).details?.directory));
  await expect.poll(directories).not.toContain(undefined);
  const [committed, uncommitted] = await directories();
  await t.host.stop();
  for (const directory of [committed, uncommitted]) writeFiles(directory, { "work.txt": "unpushed" });
  git(committed, "add", "-A");
  git(committed, "commit", "-qm", "Unpushed");
  const filesIn = (...folder) =>
    readdirSync(join(t.machine.canonHome, ...folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
  for (const path of [...filesIn("media-cache"), ...filesIn("agents")]) utimesSync(path, 0, 0);

  await t.startHost();
  expect([filesIn("media-cache"), existsSync(committed), existsSync(uncommitted)]).toEqual([[], false, true]);
  await t.ask("hello");
  expect(readFileSync(join(committed, "work.txt"), "utf8")).toBe("unpushed");
});
