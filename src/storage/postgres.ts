import { Kysely, PostgresDialect, sql } from "kysely";
import pg from "pg";
import type { Connection } from "./connection.ts";
import { PostgresSignals } from "./postgres-signals.ts";

export async function connectPostgres<Schema>(
  url: string,
  owner: string,
  onError: (error: Error) => void,
): Promise<Connection<Schema>> {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const config = { connectionString: url, types, connectionTimeoutMillis: 10_000, keepAlive: true };
  const pool = new pg.Pool(config).on("error", onError);
  // A connection that breaks while it is lent out fails its query, and also emits an error that would end the process.
  pool.on("connect", (client) => client.on("error", () => {}));
  const db = new Kysely<Schema>({ dialect: new PostgresDialect({ pool }) });
  const signals = new PostgresSignals(config, pool, `canon_${owner}`, onError);
  try {
    await signals.listen();
  } catch (cause) {
    const { host, pathname } = new URL(url);
    const { message, code } = cause as NodeJS.ErrnoException;
    throw new Error(`Cannot reach PostgreSQL at ${host}${pathname}: ${message || code}. Check --database-url.`, {
      cause,
    });
  }
  return {
    dialect: "postgres",
    reader: db,
    signals,
    pool,
    async prepareForWrites() {},
    exclusively: (work) =>
      db.transaction().execute(async (transaction) => {
        // Held until the commit, so ids drawn from a sequence follow commit order.
        await sql`select pg_advisory_xact_lock(hashtext(${`canon ${owner}`}))`.execute(transaction);
        await work(transaction, (statement) => sql.raw(statement).execute(transaction));
      }),
    async close() {
      await signals.close();
      await pool.end();
    },
  };
}
