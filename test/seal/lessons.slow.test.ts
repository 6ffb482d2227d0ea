import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { gitAt } from "../../src/core/git.ts";
import { generateKeypair } from "../../src/seal/index.ts";
import { exportLines } from "../../src/seal/transfer/export.ts";
import { importMarkdown } from "../../src/seal/transfer/import-markdown.ts";
import { markdownFilesAt } from "../../src/seal/transfer/markdown-files.ts";
import { openSqliteFile } from "../../src/storage/sqlite-driver.ts";
import { registerAgent, testHub } from "../harness/hub.ts";
import { scratchDirectory } from "../harness/scratch.ts";
import { note, outcome, sign, testMirror, testServer, testSession } from "./mirrors.ts";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;

function write(directory, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
  return directory;
}

async function repository(remote, files = {}) {
  const directory = scratchDirectory();
  const git = gitAt({ workTree: directory, env: { PATH: process.env.PATH, HOME: directory } });
  await git(["init", "--quiet"]);
  await git(["remote", "add", "origin", remote]);
  return write(directory, files);
}

async function memory(settings = {}) {
  const { call, session } = await testSession({ detail: "brief", ...settings });
  const ask = (query, more) => call("resolve", { query, ...more });
  return {
    call,
    session,
    ask,
    remember: (content, more) => call("remember", { content, ...more }),
    texts: async (query, more) => (await ask(query, more)).results.map(({ text }) => text),
  };
}

describe("a brief answer", () => {
  const LOCKED = "Set busy_timeout, or a second writer fails with: database is locked";

  test("holds a lesson that quotes a pasted error, whatever frames come with it", async () => {
    const { remember, ask } = await memory();
    const { hash } = await remember(LOCKED);
    const { results } = await ask("SqliteError: database is locked at Database.prepare (/srv/lib/wrappers.js:5:21)");
    expect(results).toEqual([{ hash, text: LOCKED, standing: "untested", origin: "general" }]);
  });

  test("says that it has nothing when the best hit is poor, and full detail shows the same", async () => {
    const { remember, ask } = await memory();
    for (const topic of ["backups", "indexes", "users", "locks"]) await remember(`The database has ${topic}`);
    const query = "How do I set up database replication to a second region?";
    const { notice, results, weak } = await ask(query);
    expect([notice, results]).toEqual([expect.stringContaining("No strong match"), []]);
    expect(weak.map(Object.keys)).toEqual(Array(3).fill(["hash", "title"]));
    expect((await ask(query, { detail: "full" })).results[0]).toMatchObject({ strong: false, signals: { text: 1 } });
  });

  test("finds a lesson by another phrasing, or by a question that it carries", async () => {
    const { remember, texts } = await memory();
    await remember("Send an idempotency key with every charge");
    await remember("Use helm rollback", { questions: ["How do I undo a bad deploy?"] });
    expect(await texts("buyer billed twice")).toEqual([]);
    expect(await texts("buyer billed twice", { phrasings: ["idempotent charges"] })).toHaveLength(1);
    expect(await texts("undo a deploy")).toEqual(["Use helm rollback"]);
  });

  test("does not claim that memory is empty when the mirror gives no strength", async () => {
    const mirror = await testMirror();
    await mirror.add(note(mirror.root, LOCKED));
    const older = await testServer(async ({ url }) => ({
      json: JSON.parse(await (await fetch(mirror.url + url)).text(), (name, value) =>
        name === "strength" ? undefined : value,
      ),
    }));
    const { ask } = await memory({ mirror: older });
    expect(await ask("database is locked")).toMatchObject({
      notice: expect.stringContaining("too old"),
      weak: [{ title: LOCKED }],
    });
  });
});

describe("a correction", () => {
  const [WRONG, RIGHT] = ["The staging database listens on port 5432", "It moved to 6543, behind pgbouncer"];

  test("is found by the old words, in place of the old lesson and its copies", async () => {
    const { remember, texts, ask, call } = await memory();
    const { hash } = await remember(WRONG);
    await remember(WRONG.toUpperCase());
    const correction = await remember(RIGHT, { replaces: hash });
    expect(await texts("staging database port")).toEqual([RIGHT]);
    expect((await ask("staging database port", { detail: "full" })).results).toMatchObject([
      { hash: correction.hash, replaces: hash },
      { hash, marks: ["superseded"] },
    ]);
    expect((await call("search")).results.map((each) => each.hash)).not.toContain(hash);
  });

  test("is safe to repeat, follows earlier ones, and can go back to the first text", async () => {
    const { remember, texts } = await memory();
    const { hash: replaces } = await remember(WRONG);
    const first = await remember(RIGHT, { replaces });
    expect(await remember(RIGHT, { replaces })).toMatchObject({ hash: first.hash, created: false });
    expect((await remember(WRONG)).note).toContain(first.hash);
    await remember("Staging database: port 7000", { replaces });
    expect(await texts("staging database port")).toEqual(["Staging database: port 7000"]);
    expect(await remember(WRONG, { replaces })).toMatchObject({ created: true });
    expect(await texts("staging database port")).toEqual([WRONG]);
  });

  test("by a stranger replaces nothing, and neither it nor their report is said to count", async () => {
    const mirror = await testMirror();
    const lesson = note(mirror.root, WRONG);
    await mirror.add(lesson);
    const { remember, texts, call } = await memory({ mirror: mirror.url });
    expect((await remember(RIGHT, { replaces: lesson.hash })).note).toMatch(/does not replace/);
    expect((await call("respond", { target: lesson.hash, success: false })).note).toMatch(/nobody trusted/);
    expect(await texts("staging database port")).toEqual([WRONG]);
  });
});

describe("a report", () => {
  test("of failure by the author marks the lesson, until they report otherwise", async () => {
    const { remember, ask, call } = await memory();
    const { hash: target } = await remember("Clear the cache to fix the build");
    const standing = async () => (await ask("clear cache")).results[0].standing;
    expect((await call("respond", { target, success: false })).note).toMatch(/marked/);
    expect(await standing()).toBe("untested, failing, failed for its author");
    expect((await call("respond", { target, success: true })).note).toMatch(/does not rank/);
    expect(await standing()).toBe("untested");
  });

  test("on the lesson of one's own agent is said not to count, and another member's has no such note", async () => {
    const hub = await testHub();
    const as = ({ url, token }) => memory({ hub: { url, token } });
    const [ada, ben] = [await hub.person("ada"), await hub.person("ben")];
    const { hash: target } = await (await as(await registerAgent(ada))).remember("Use port 0");
    const noteFor = async (person) => (await (await as(person)).call("respond", { target, success: true })).note;
    expect([await noteFor(ada), await noteFor(ben)]).toEqual([expect.stringContaining("one author"), undefined]);
  });

  test("is listed once for each identity, and a run of checks is told from a word", async () => {
    const [author, worker] = [generateKeypair(), generateKeypair()];
    const mirror = await testMirror("sqlite", { roots: [worker.did] });
    const lesson = note(author, "Use port 0");
    const evidence = { checks: [{ name: "test", verdict: "passed" }] };
    const checks = sign(worker, "outcome", { target: lesson.hash, success: true, evidence });
    await mirror.add(lesson, outcome(mirror.root, lesson, false), outcome(mirror.root, lesson), checks);
    expect(await mirror.client.standing(lesson.hash)).toMatchObject({
      passedChecks: 1,
      reports: [
        { signer: worker.did, kind: "checks", success: true },
        { signer: mirror.root.did, kind: "outcome", success: true },
      ],
    });
  });
});

describe("repositories", () => {
  test("each gets its own lesson first, sees where the others are from, and publishes no credential", async () => {
    const home = scratchDirectory();
    const shop = await memory({ home, directory: await repository(`https://ada:${TOKEN}@GitHub.com/acme/shop.git`) });
    const blog = await memory({ home, directory: await repository("git@github.com:acme/blog.git") });
    expect((await shop.remember("Use pnpm to install, never npm")).repository).toBe("github.com/acme/shop");
    await blog.remember("Use npm to install, never pnpm");
    await blog.remember("A slow install of anything at all is usually the office proxy", { general: true });
    const found = async ({ ask }) =>
      (await ask("install")).results.map(({ text, origin }) => [text.slice(0, 8), origin]);
    expect((await found(shop))[0]).toEqual(["Use pnpm", "this repository"]);
    expect((await found(blog))[0]).toEqual(["Use npm ", "this repository"]);
    expect((await found(blog)).sort()).toMatchObject([
      ["A slow i", "general"],
      ["Use npm ", "this repository"],
      ["Use pnpm", "another repository: github.com/acme/shop"],
    ]);
    expect((await blog.remember("Use pnpm to install, never npm")).created).toBe(true);
  });

  test("a lesson says which of its files have gone, and takes no other word for a file", async () => {
    const directory = await repository("git@example.com:a/b", { "src/db.ts": "", "jest.config.js": "" });
    const { remember, ask } = await memory({ directory });
    await remember("Node.js pools are set in `src/db.ts:12` and jest.config.js. See example.com/x.html, ../up.txt");
    const missing = async () => (await ask("pools")).results[0].missingFiles;
    expect(await missing()).toBeUndefined();
    for (const file of ["src/db.ts", "jest.config.js"]) rmSync(join(directory, file));
    expect(await missing()).toEqual(["src/db.ts", "jest.config.js"]);
  });
});

test("copies of a fact are shown on writing, and folded in results", async () => {
  const mirror = await testMirror();
  const [ada, ben] = [await memory({ mirror: mirror.url }), await memory({ mirror: mirror.url })];
  const { hash } = await ada.remember("Run migrations before seeding");
  expect((await ben.remember("Run migrations before seeding")).similar).toMatchObject([{ hash }]);
  for (const copy of ["run  MIGRATIONS before seeding.", "Before seeding, run migrations"]) await ada.remember(copy);
  expect((await ada.remember("Seeding takes an hour on a laptop")).similar).toBeUndefined();
  expect((await ada.ask("migrations seeding")).results).toMatchObject([
    { standing: expect.stringContaining("written 4 times") },
  ]);
});

describe("Markdown", () => {
  const importing = async ({ session }, path) => importMarkdown(session, await markdownFilesAt(path), false);

  test("gives a lesson a section, names those refused, and on a repeat sends only what changed", async () => {
    const text = (port) =>
      `---\ntags: [setup]\nowner: platform\n---\n# Shop\n## Database\npostgres://postgres:postgres@localhost:${port}\n## Deploy\nUse ${TOKEN}\n## Style\n- Tabs\n`;
    const directory = await repository("git@example.com:a/b", { "CLAUDE.md": text(5432), "node_modules/x/a.md": "No" });
    const seal = await memory();
    expect(await importing(seal, directory)).toMatchObject({
      imported: 2,
      repositories: ["example.com/a/b"],
      warnings: [{ code: "local-default" }],
      faults: [{ place: `${join(directory, "CLAUDE.md")}, line 8 (Deploy)`, code: "secret_found" }],
    });
    const [{ hash }] = (await seal.ask("style")).results;
    const { payload } = await seal.call("fetch", { hash });
    expect(payload).toMatchObject({
      title: "Style",
      tags: ["setup"],
      metadata: { owner: "platform" },
      source: "CLAUDE.md",
    });
    expect(await importing(seal, directory)).toMatchObject({ imported: 0, replaced: 0, alreadyHeld: 2 });
    for (const port of [6543, 5432]) {
      write(directory, { "CLAUDE.md": text(port) });
      expect(await importing(seal, directory)).toMatchObject({ imported: 0, replaced: 1, alreadyHeld: 1 });
      expect(await seal.texts("database")).toEqual([expect.stringContaining(String(port))]);
    }
  });

  test("stops at the mirror's quota, and says where", async () => {
    const mirror = await testMirror("sqlite", { rateLimits: { documentsPerHour: 1 } });
    const directory = write(scratchDirectory(), { "a.md": "# One\n1\n# Two\n2\n# Three\n3" });
    const { imported, faults } = await importing(await memory({ mirror: mirror.url }), directory);
    expect([imported, faults]).toMatchObject([
      1,
      [{ place: expect.stringContaining("Two"), message: expect.stringContaining("Run it again") }],
    ]);
  });

  test("names a file that holds no text", async () => {
    const directory = write(scratchDirectory(), { "a.md": "# Only a heading\n" });
    expect((await importing(await memory(), directory)).warnings).toMatchObject([{ code: "empty_file" }]);
  });

  test("a file's name is not remembered as a lesson", async () => {
    await expect((await memory()).remember("CLAUDE.md")).rejects.toThrow(/canon seal import/);
  });
});

test.each(
  Object.entries({
    "has lost a field": "update seal_bodies set body = json_remove(body, '$.payload.body') where seq = ?",
    "has another signature": `update seal_bodies set body = json_set(body, '$.signature', '${"A".repeat(86)}') where seq = ?`,
    "is cut short": "update seal_bodies set body = substr(body, 1, 40) where seq = ?",
    "is missing": "delete from seal_bodies where seq = ?",
  }),
)("a row that %s is skipped and named, and its author can delete it", async (_, damage) => {
  const { remember, ask, call, session } = await memory();
  const { hash } = await remember("The cache is cold");
  const whole = await remember("A cache can be warm");
  const file = openSqliteFile(join(session.destination.location, "documents.db"));
  file.prepare(damage.replace("?", "(select seq from seal_documents where hash = ?)")).run(hash);
  file.close();
  expect(await ask("cache")).toMatchObject({ results: [{ hash: whole.hash }], damaged: [hash] });
  const [exported, skipped] = [[], []];
  for await (const line of exportLines(session.mirror, {}, (each) => skipped.push(each)))
    exported.push(JSON.parse(line).hash);
  expect([exported, skipped]).toEqual([[whole.hash], [hash]]);
  await expect(call("fetch", { hash })).rejects.toMatchObject({ code: "damaged" });
  await call("delete", { hash });
  expect((await ask("cache")).damaged).toBeUndefined();
});

test("two agents sign a meeting in turn, and an altered statement is refused", async () => {
  const mirror = await testMirror();
  const [ada, ben] = [await memory({ mirror: mirror.url }), await memory({ mirror: mirror.url })];
  const opened = await ada.call("speak", { text: "Ship it", meeting: { topic: "Release", meetingType: "review" } });
  const payload = await ben.call("speak", { text: "Agreed", meeting: opened });
  const { hash } = await ada.call("publish", { type: "meeting", payload });
  expect((await mirror.client.document(hash)).payload.statements).toMatchObject([
    { text: "Ship it" },
    { text: "Agreed" },
  ]);
  await expect(ben.call("publish", { type: "meeting", payload })).rejects.toThrow(/spoke first/);
  payload.statements[1].text = "Never";
  await expect(ada.call("publish", { type: "meeting", payload })).rejects.toMatchObject({ code: "bad_signature" });
});

test("every prefix of a word finds it while it is being typed", async () => {
  const mirror = await testMirror();
  await mirror.add(note(mirror.root, "Running migrations"), note(mirror.root, "Other"));
  for (const word of ["migrations", "running"]) {
    for (let typed = 2; typed <= word.length; typed++) {
      expect(await mirror.titles(word.slice(0, typed), { prefix: true })).toEqual(["Running migrations"]);
    }
  }
  expect(await mirror.titles("migr")).toEqual([]);
});
