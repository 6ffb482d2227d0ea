import { randomUUID } from "node:crypto";
import { join } from "node:path";
import pg from "pg";
import { cleanUp } from "./clean-up.ts";
import { scratchDirectory } from "./scratch.ts";

const postgresUrl = process.env.CANON_TEST_POSTGRES;

/** For `describe.each(dialects)`. */
export const dialects = postgresUrl ? ["sqlite", "postgres"] : ["sqlite"];

async function administer(statement) {
  const client = new pg.Client(postgresUrl);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** The URL of an empty database. On PostgreSQL it is a schema, which is far quicker to make. */
export async function emptyDatabase(dialect) {
  if (dialect === "sqlite") return join(scratchDirectory(), "test.db");
  if (!postgresUrl) throw new Error("PostgreSQL is not running. Take the dialect from `dialects`.");
  const schema = `test_${randomUUID().replaceAll("-", "")}`;
  await administer(`create schema ${schema}`);
  cleanUp(() => administer(`drop schema ${schema} cascade`));
  return `${postgresUrl}&options=${encodeURIComponent(`-c search_path=${schema}`)}`;
}
