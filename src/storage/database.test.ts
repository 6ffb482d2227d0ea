import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { cleanUp } from "../../test/harness/clean-up.ts";
import { dialects, emptyDatabase } from "../../test/harness/databases.ts";
import { openDatabase } from "./database.ts";
import { runStatements } from "./migrate.ts";
import { DRIVER } from "./sqlite-driver.ts";

const createNotes = (db) => runStatements(db, "create table notes (text text primary key)");
const addAuthor = (db) => runStatements(db, "alter table notes add column author text");

async function open(url, notes = [createNotes]) {
  const database = await openDatabase({ url, owner: "test", migrations: { notes } });
  let closing;
  const close = () => (closing ??= database.close());
  cleanUp(close);
  return { ...database, close };
}

const add = (database, text) => database.write(({ db }) => db.insertInto("notes").values({ text }).execute());
const texts = async (database) => (await database.read.selectFrom("notes").select("text").execute()).map((n) => n.text);

describe.each(dialects)("on %s", (dialect) => {
  test("a failed write takes no other in its group with it, and has no effects", async () => {
    const database = await open(await emptyDatabase(dialect));
    const effects = [];
    const results = await Promise.allSettled(
      ["a", "a", "b"].map((text) =>
        database.write(async ({ db, afterCommit }) => {
          afterCommit(() => effects.push(text));
          await db.insertInto("notes").values({ text }).execute();
        }),
      ),
    );
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect(effects).toEqual(["a", "b"]);
    expect(await texts(database)).toEqual(["a", "b"]);
  });

  test("concurrent writes share a commit, which readers see only once it is whole", async () => {
    const database = await open(await emptyDatabase(dialect));
    const [, seenMeanwhile] = await Promise.all([add(database, "a"), database.write(() => texts(database))]);
    expect(seenMeanwhile).toEqual([]);
    expect(await texts(database)).toEqual(["a"]);
  });

  test("an older database is migrated with its rows, and a newer one is refused untouched", async () => {
    const url = await emptyDatabase(dialect);
    const older = await open(url);
    await add(older, "kept");
    await older.close();
    const newer = await open(url, [createNotes, addAuthor]);
    expect(await newer.read.selectFrom("notes").selectAll().execute()).toEqual([{ text: "kept", author: null }]);
    await newer.close();

    const before = dialect === "sqlite" && readFileSync(url);
    await expect(open(url)).rejects.toThrow(/newer Canon.*Nothing was changed/);
    if (before) expect(readFileSync(url).equals(before)).toBe(true);
    expect(await texts(await open(url, [createNotes, addAuthor]))).toEqual(["kept"]);
  });

  test("a migration that fails leaves the earlier version", async () => {
    const url = await emptyDatabase(dialect);
    await (await open(url)).close();
    await expect(open(url, [createNotes, addAuthor, addAuthor])).rejects.toThrow(/author/);
    expect(await texts(await open(url))).toEqual([]);
  });
});

describe.skipIf(!dialects.includes("postgres"))("between processes on PostgreSQL", () => {
  test("simultaneous starts migrate once, and a signal of any size arrives", async () => {
    const url = await emptyDatabase("postgres");
    const [one, two] = await Promise.all([open(url), open(url)]);
    const large = "ü".repeat(50_000);
    const received = new Promise((resolve) => two.signals.on("large", resolve));
    one.signals.send("large", large);
    expect(await received).toBe(large);
  });

  test("big integers arrive as numbers", async () => {
    const database = await open(await emptyDatabase("postgres"));
    expect((await sql`select count(*) as n from notes`.execute(database.read)).rows).toEqual([{ n: 0 }]);
  });
});

test("two owners of one SQLite file wait for each other, and the second keeps the first's locks", async () => {
  const url = await emptyDatabase("sqlite");
  const [one, two] = [await open(url), await open(url)];
  await Promise.all([one.write(() => setTimeout(20)), add(two, "a")]);
  // A process that believes itself the last to leave deletes the write-ahead log.
  const leave = `const file = new (require(process.argv[1]))(process.argv[2]); file.pragma("table_list"); file.close()`;
  execFileSync(process.execPath, ["-e", leave, DRIVER, url], { env: {} });
  expect(existsSync(`${url}-wal`)).toBe(true);
});
