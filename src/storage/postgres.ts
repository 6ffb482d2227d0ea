import type { Socket } from "node:net";
import { Kysely, PostgresDialect, type PostgresPool } from "kysely";
import pg from "pg";
import { type Connection, DatabaseInUse, type Session, type SessionKind } from "./connection.ts";
import { describeDatabase } from "./location.ts";
import { IN_USE_LOCK, lockKey } from "./postgres-locks.ts";
import { PostgresSignals } from "./postgres-signals.ts";

/** A process that freezes or is cut off while it holds the write lock loses it after this long. */
const FROZEN_WRITER_MS = 10_000;
/** Long enough to wait out a frozen writer. */
const SILENT_SERVER_MS = 25_000;

export async function connectPostgres<Schema>(
  url: string,
  owner: string,
  onError: (error: Error) => void,
): Promise<Connection<Schema>> {
  const config = configFor(url);
  const pool = openPool(config, onError);
  const signals = new PostgresSignals(config, pool, owner, onError);
  await signals.listen().catch((cause: unknown) => Promise.reject(unreachable(url, cause)));
  // The lock is held until the commit, so ids drawn from a sequence follow commit order.
  const begin = `begin isolation level read committed;
    set local idle_in_transaction_session_timeout = ${FROZEN_WRITER_MS};
    select pg_advisory_xact_lock(${lockKey(`writes of ${owner}`)})`;
  return {
    dialect: "postgres",
    reader: kyselyOver<Schema>(pool),
    signals,
    pool,
    async prepareForWrites() {},
    expectPromptAnswers() {
      pool.on("acquire", (client) => socketOf(client).setTimeout(SILENT_SERVER_MS));
      pool.on("release", (_, client) => socketOf(client).setTimeout(0));
    },
    async exclusively(work) {
      const client = await pool.connect();
      await inTransaction(client, begin, () => work(kyselyOver(only(client)), (statement) => client.query(statement)));
    },
    async close() {
      await signals.close();
      await pool.end();
    },
  };
}

export async function postgresSession<T>(
  url: string,
  kind: SessionKind,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const pool = openPool(configFor(url), () => {});
  const client = await pool.connect().catch((cause: unknown) => Promise.reject(unreachable(url, cause)));
  const begin = kind === "snapshot" ? "begin isolation level repeatable read, read only" : "begin";
  return inTransaction(client, begin, async () => {
    if (kind === "alone") {
      const { rows } = await client.query(`select pg_try_advisory_xact_lock(${IN_USE_LOCK}) as alone`);
      if (!rows[0].alone) throw new DatabaseInUse(describeDatabase(url));
    }
    return work({ dialect: "postgres", db: kyselyOver(only(client)) });
  }).finally(() => pool.end());
}

/** After a failure the connection is closed, which rolls back without waiting for a server that may not answer. */
async function inTransaction<T>(client: pg.PoolClient, begin: string, work: () => Promise<T>): Promise<T> {
  try {
    await client.query(begin);
    const result = await work();
    const { command } = await client.query("commit");
    if (command !== "COMMIT") throw new Error("PostgreSQL rolled the transaction back.");
    client.release();
    return result;
  } catch (error) {
    client.release(true);
    throw error;
  }
}

function configFor(url: string): pg.ClientConfig {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  return { connectionString: url, types, connectionTimeoutMillis: 10_000, keepAlive: true };
}

function openPool(config: pg.ClientConfig, onError: (error: Error) => void): pg.Pool {
  return new pg.Pool(config).on("error", onError).on("connect", (client) => {
    // A connection that breaks while it is lent out fails its query, and also emits an error that would end the process.
    client.on("error", () => {});
    const socket = socketOf(client);
    socket.on("timeout", () => socket.destroy(new Error("PostgreSQL stopped answering.")));
  });
}

function socketOf(client: pg.PoolClient): Socket {
  return (client as unknown as pg.Client).connection.stream as Socket;
}

/** A pool of one connection, which stays its lender's to release. */
function only(client: pg.PoolClient): PostgresPool {
  const lent = { query: client.query.bind(client), release() {} };
  return { connect: async () => lent, end: async () => {} };
}

function kyselyOver<Schema>(pool: PostgresPool): Kysely<Schema> {
  return new Kysely<Schema>({ dialect: new PostgresDialect({ pool }) });
}

function unreachable(url: string, cause: unknown): Error {
  const { message, code } = cause as NodeJS.ErrnoException;
  const advice = /certificate/i.test(message ?? "")
    ? "Add sslrootcert=FILE to its URL, naming the provider's CA certificate. To encrypt without checking the server, as psql does under sslmode=require, add uselibpqcompat=true."
    : "Check its URL.";
  return new Error(`Cannot reach PostgreSQL at ${describeDatabase(url)}: ${message || code}. ${advice}`, {
    cause,
  });
}
