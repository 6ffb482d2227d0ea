import { expect, test } from "vitest";
import { dialects, emptyDatabase } from "../../test/harness/databases.ts";
import { copyTables, migrateAll } from "./copy-tables.ts";
import { runStatements } from "./migrate.ts";
import { inSession } from "./session.ts";

const createNotes = (db) => runStatements(db, "create table notes (n integer primary key)");
const addAuthor = (db) => runStatements(db, "alter table notes add column author text default 'nobody'");
const pairs = dialects.flatMap((from) => dialects.map((to) => [from, to]));

test.each(pairs)("from %s to %s, an older database is copied as it is, past a stranger's tables", async (...pair) => {
  const [source, target] = [await emptyDatabase(pair[0]), await emptyDatabase(pair[1])];
  const notes = Array.from({ length: 401 }, (_, n) => ({ n }));
  await inSession(source, "alone", async (session) => {
    await migrateAll(session, { test: { notes: [createNotes] } });
    await session.db.insertInto("notes").values(notes).execute();
    await runStatements(session.db, "create table theirs (n integer)", "insert into theirs values (1)");
  });
  const current = { test: { notes: [createNotes, addAuthor] }, unused: { other: [createNotes] } };
  await inSession(target, "alone", async (to) => {
    const rows = (table) => to.db.selectFrom(table).selectAll().orderBy("n").execute();
    await runStatements(to.db, "create table theirs (n integer)", "insert into theirs values (2)");
    await inSession(source, "snapshot", (from) => copyTables(from, to, current));
    expect([await rows("notes"), await rows("theirs")]).toEqual([notes, [{ n: 2 }]]);
    await migrateAll(to, { test: current.test });
    expect((await rows("notes"))[400]).toEqual({ n: 400, author: "nobody" });
  });
});
