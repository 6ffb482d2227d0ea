import { join } from "node:path";
import { takeProcessLock } from "../../local/process-lock.ts";
import { type Database, openDatabase } from "../../storage/database.ts";
import { type Migrations, runStatements } from "../../storage/migrate.ts";
import { type Envelope, signerOf } from "../envelope/envelope.ts";
import { nodePrimitives } from "../envelope/node-primitives.ts";
import type { Invocation } from "./calls.ts";

interface LedgerTables {
  calls: {
    /** The caller's key and nonce, hashed. */
    id: string;
    state: "running" | "answered" | "sent";
    /** The invocation while it runs, then the signed outcome until that is sent. */
    document: string | null;
    expires_at: number;
  };
}

const migrations: Migrations = {
  calls: [
    (db) =>
      runStatements(
        db,
        "create table calls (id text primary key, state text not null, document text, expires_at bigint not null)",
        "create index calls_by_state on calls (state, expires_at)",
      ),
  ],
};

/** Long enough that no correction of the clock makes a forgotten call look unexpired. */
const KEPT_PAST_EXPIRY_MS = 7 * 24 * 3_600_000;

/** A provider's durable record: which calls it has begun, and which answers it has yet to send. */
export class CallLedger {
  readonly #database: Database<LedgerTables>;
  readonly #unlock: () => Promise<void>;

  static async open(directory: string): Promise<CallLedger> {
    const refusal = (pid: number): string => `Process ${pid} is already providing from ${directory}. Stop it first.`;
    const unlock = await takeProcessLock(join(directory, "provider.pid"), refusal);
    try {
      const url = join(directory, "calls.db");
      return new CallLedger(await openDatabase<LedgerTables>({ url, owner: "provider", migrations }), unlock);
    } catch (error) {
      await unlock();
      throw error;
    }
  }

  private constructor(database: Database<LedgerTables>, unlock: () => Promise<void>) {
    this.#database = database;
    this.#unlock = unlock;
  }

  /** False if this nonce has been seen, and the call must not run. */
  async begin(invocation: Invocation): Promise<boolean> {
    const expires_at = Date.parse(invocation.payload.expiresAt);
    const row = { id: idOf(invocation), state: "running" as const, document: JSON.stringify(invocation), expires_at };
    const begun = await this.#database.write(async ({ db }) => {
      const forgettable = db.deleteFrom("calls").where("state", "=", "sent");
      await forgettable.where("expires_at", "<", Date.now() - KEPT_PAST_EXPIRY_MS).execute();
      return db
        .insertInto("calls")
        .values(row)
        .onConflict((conflict) => conflict.doNothing())
        .returning("id")
        .execute();
    });
    return begun.length > 0;
  }

  answer(invocation: Invocation, outcome: Envelope): Promise<void> {
    return this.#update(idOf(invocation), { state: "answered", document: JSON.stringify(outcome) });
  }

  markSent(id: string): Promise<void> {
    return this.#update(id, { state: "sent", document: null });
  }

  async unfinished(): Promise<Invocation[]> {
    return (await this.#inState("running")).map(({ document }) => document as Invocation);
  }

  unsent(): Promise<{ id: string; document: Envelope }[]> {
    return this.#inState("answered");
  }

  async close(): Promise<void> {
    await this.#database.close().finally(this.#unlock);
  }

  async #inState(state: "running" | "answered"): Promise<{ id: string; document: Envelope }[]> {
    const calls = this.#database.read.selectFrom("calls").select(["id", "document"]).where("state", "=", state);
    const rows = await calls.orderBy("expires_at").execute();
    return rows.map(({ id, document }) => ({ id, document: JSON.parse(document ?? "null") }));
  }

  async #update(id: string, change: Pick<LedgerTables["calls"], "state" | "document">): Promise<void> {
    await this.#database.write(({ db }) => db.updateTable("calls").set(change).where("id", "=", id).execute());
  }
}

function idOf(invocation: Invocation): string {
  return nodePrimitives.sha256Hex(`${signerOf(invocation)}\n${invocation.payload.nonce}`);
}
