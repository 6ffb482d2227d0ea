import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { quickAgent } from "../harness/agent.ts";
import { deferred } from "../harness/hub.ts";
import { call, pause, say } from "../harness/model.ts";
import { git, writeFiles } from "../harness/project.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

let t;
beforeAll(async () => {
  const files = { "src/cart.ts": "one\n", "src/cart.test.ts": "", ".gitignore": "*.log\n" };
  t = await quickAgent({ files: { ...files, ".claude/settings.json": { permissions: { deny: ["Read(./.env)"] } } } });
});

const write = (path, content) => call("Write", { file_path: join(t.project, path), content });
const read = (path) => readFileSync(join(t.project, path), "utf8");
const ask = (method, room, query, as = t.owner) => as.call(method, { params: t.params(room), query });
const turnsIn = async (room) => (await t.owner.call(api.listTurns, { params: room, query: {} })).items;
const lastRequest = () => t.model.requests.at(-1).raw;

async function newRoom(...others) {
  const room = await t.owner.createRoom([t.agent, ...others], "Work");
  await t.confirmSetup({ permissionMode: "acceptEdits" }, room);
  return room;
}

test("a turn ends with what it changed, which stays readable after a commit, as the branch's changes do", async () => {
  const room = await newRoom();
  git(t.project, "checkout", "-qb", "work");
  writeFiles(t.project, { "mine.txt": "mine\n" });
  t.model.on("extend", write("src/cart.ts", "one\ntwo\n"));
  const { turnId: scope } = await t.ask("extend", { in: room });
  await t.ask("just talk", { in: room });
  expect((await turnsIn(room)).map(({ changed }) => changed)).toEqual([
    { files: 1, added: 1, removed: 0 },
    { files: 0, added: 0, removed: 0 },
  ]);
  git(t.project, "commit", "-qam", "Extend");
  const paths = async (scope) => (await ask(api.getChanges, room, { scope })).files.map(({ path }) => path);
  expect([await paths(scope), await paths("uncommitted"), await paths("branch")]).toEqual([
    ["src/cart.ts"],
    ["mine.txt"],
    ["mine.txt", "src/cart.ts"],
  ]);
  expect((await ask(api.getChangedFile, room, { scope, path: "src/cart.ts" })).patch).toContain(" one\n+two\n");
});

test("a file's diff is the one that its list named, even if the file has moved on", async () => {
  writeFiles(t.project, { "moving.txt": "seen\n" });
  const { revision } = await ask(api.getChanges, t.room, {});
  writeFiles(t.project, { "moving.txt": "unseen\n" });
  expect((await ask(api.getChangedFile, t.room, { path: "moving.txt", revision })).patch).toContain("+seen");
  expect((await ask(api.getChangedFile, t.room, { path: "moving.txt" })).patch).toContain("+unseen");
});

test("undone turns leave the files, the session and the history of later prompts, and a redo brings them back", async () => {
  const tom = await t.hub.person("tom");
  const room = await newRoom(tom);
  t.model.on("bad-request", write("bad.txt", "bad"), say("bad-answer"));
  await t.ask("kept-request", { in: room });
  const bad = await t.ask("bad-request", { in: room });
  await tom.say(room, "an aside");
  await t.ask("guest-request", { in: room, as: tom });
  const params = { id: bad.turnId };
  await expect(tom.call(api.undoTurn, { params, body: {} })).rejects.toMatchObject({
    status: expect.toBeOneOf([403, 404]),
  });

  await t.owner.call(api.undoTurn, { params, body: { clientId: "first" } });
  await t.owner.call(api.redoTurn, { params, body: {} });
  await t.ask("after-redo", { in: room });
  expect([read("bad.txt"), lastRequest()]).toEqual(["bad", expect.stringContaining("bad-answer")]);

  await t.owner.call(api.undoTurn, { params, body: { clientId: "second" } });
  expect(existsSync(join(t.project, "bad.txt"))).toBe(false);
  expect((await turnsIn(room)).map(({ state }) => state)).toEqual(["answered", "undone", "undone", "undone"]);
  for (const as of [t.owner, tom]) {
    await t.ask("go on", { in: room, as });
    expect(lastRequest()).toMatch(/kept-request.*an aside/s);
    expect(lastRequest()).not.toMatch(/bad-request|bad-answer|guest-request|after-redo/);
  }
});

test("a running turn cannot be undone, and a stopped one is then not told to the next", async () => {
  const room = await newRoom();
  const reached = deferred();
  t.model.on("long-job", write("half.txt", "half"), () => {
    reached.resolve();
    return pause(new Promise(() => {}));
  });
  const message = await t.send("long-job", { in: room });
  await reached.promise;
  const [{ id }] = await turnsIn(room);
  await expect(t.owner.call(api.undoTurn, { params: { id }, body: {} })).rejects.toMatchObject({ status: 409 });
  expect((await ask(api.getChanges, room, { scope: id })).files).toMatchObject([{ path: "half.txt" }]);
  await t.owner.call(api.command, { params: t.params(room), body: { command: "stop" } });
  await t.replyTo(message);
  await t.owner.call(api.undoTurn, { params: { id }, body: {} });
  await t.ask("something else", { in: room });
  expect([existsSync(join(t.project, "half.txt")), lastRequest().includes("long-job")]).toEqual([false, false]);
});

test("what a person edits while a turn's first card waits is not the turn's", async () => {
  t.model.on("with a card", write("asked.txt", "asked"));
  const message = await t.send("with a card");
  const card = await t.nextCard();
  writeFiles(t.project, { "meanwhile.txt": "mine" });
  await t.owner.call(api.answerCard, { params: card, body: { decision: "allow" } });
  const { turnId: scope } = await t.replyTo(message);
  expect((await ask(api.getChanges, t.room, { scope })).files).toMatchObject([{ path: "asked.txt" }]);
});

test("files are found, listed and read, as text in any usual encoding or as an image", async () => {
  writeFileSync(join(t.project, "wide.txt"), "\ufeffé", "utf16le");
  writeFileSync(join(t.project, "dot.png"), PIXEL, "base64");
  writeFiles(t.project, { "cart.log": "ignored" });
  expect((await ask(api.findFiles, t.room, { query: "crt" })).items).toEqual([
    { path: "src/cart.ts" },
    { path: "src/cart.test.ts" },
  ]);
  expect((await ask(api.listFolder, t.room, { path: "src" })).entries.map(({ name }) => name)).toEqual([
    "cart.test.ts",
    "cart.ts",
  ]);
  expect(await ask(api.readFile, t.room, { path: "wide.txt" })).toMatchObject({ text: "é", truncated: false });
  const image = { type: "png", base64: PIXEL };
  expect(await ask(api.readFile, t.room, { path: "dot.png" })).toMatchObject({ image });
  expect(
    await ask(api.getChangedContent, t.room, { scope: "uncommitted", path: "dot.png", side: "after" }),
  ).toMatchObject({ image });
});

test("nothing outside the directory, of git's, or named by a deny rule is served, by any path", async () => {
  writeFiles(t.project, { ".env": "KEY=hush\n", "../outside.txt": "hush" });
  symlinkSync("..", join(t.project, "up"));
  symlinkSync(".env", join(t.project, "alias"));
  for (const path of [
    "../outside.txt",
    join(t.project, "../outside.txt"),
    "up/outside.txt",
    ".git/config",
    ".env",
    "src/../.env",
    "alias",
  ])
    await expect(ask(api.readFile, t.room, { path }), path).rejects.toMatchObject({ status: 403 });
  await expect(ask(api.listFolder, t.room, { path: "up" })).rejects.toMatchObject({ status: 403 });
  await expect(ask(api.getChangedFile, t.room, { path: ".env" })).rejects.toMatchObject({ status: 403 });
  expect((await ask(api.getChanges, t.room, {})).files).toContainEqual(
    expect.objectContaining({ path: ".env", opaque: "denied" }),
  );
  const { patch } = await ask(api.getDiff, t.room);
  expect([patch.includes("b/.env"), patch.includes("hush")]).toEqual([true, false]);
});

test("sharing gives a teammate the changes of later turns, and no more", async () => {
  const uma = await t.hub.person("uma");
  const room = await newRoom(uma);
  t.model.on("earlier", write("earlier.txt", "1\n"));
  t.model.on("later", write("later.txt", "2\n"));
  const earlier = await t.ask("earlier", { in: room });
  await t.owner.call(api.setSharing, { params: t.params(room), body: { on: true } });
  const { turnId: scope } = await t.ask("later", { in: room });
  expect((await ask(api.getChangedFile, room, { scope, path: "later.txt" }, uma)).patch).toContain("+2");
  for (const [method, query] of [
    [api.getChanges, { scope: earlier.turnId }],
    [api.getChanges, { scope: "uncommitted" }],
    [api.getChanges, { scope: "branch" }],
    [api.getChangedContent, { scope, path: "later.txt", side: "after" }],
    [api.readFile, { path: "later.txt" }],
    [api.findFiles, {}],
  ])
    await expect(ask(method, room, query, uma)).rejects.toMatchObject({ status: expect.toBeOneOf([403, 404]) });
});
