import type { Kysely, Selectable, SelectQueryBuilder } from "kysely";
import { ToolError } from "../../tools/tool.ts";
import type { Scope } from "../broker/gateway.ts";
import type { OrderReports } from "../broker/order-reports.ts";
import { unique } from "../collections.ts";
import type { DeskDatabase, Tables } from "../daemon/database.ts";
import {
  changesFrom,
  type JournalOrder,
  keyOf,
  type OrderChange,
  type OrderRecord,
  type Outcome,
} from "./journal-order.ts";

export type OrderEvent = { at: string; kind: OrderChange["kind"] } & Pick<
  OrderRecord,
  "state" | "state_source" | "broker_status" | "quantity" | "filled" | "limit_price" | "stop_price"
>;

export interface Period {
  from: string;
  to: string;
}

/** A pause between two looks that is longer than this counts as not watching. */
const MAX_PAUSE_MS = 120_000;

/** What the gateway has reported about one account's orders, and when anyone was looking. */
export class Journal {
  readonly #database: DeskDatabase;
  readonly #scope: Scope;

  constructor(database: DeskDatabase, scope: Scope) {
    this.#database = database;
    this.#scope = scope;
  }

  record(reports: OrderReports, now: Date): Promise<void> {
    const mentioned = unique([...reports.open, ...reports.completed, ...reports.fills].map(keyOf));
    return this.#database.write(async ({ db }) => {
      const rows = await this.#orders(db)
        .where((eb) => eb.or([eb("state", "=", "open"), eb("key", "in", mentioned)]))
        .execute();
      const known = new Map(rows.map(({ key, record }) => [key, JSON.parse(record) as OrderRecord]));
      for (const change of changesFrom(known, reports)) await this.#apply(db, change, now);
      await this.#noteWatching(db, now);
    });
  }

  /** The owner's word on how a vanished order ended. If the gateway reports it later, the gateway's word replaces it. */
  reconcile(id: string, outcome: Outcome, filled: number | undefined, now: Date): Promise<void> {
    return this.#database.write(async ({ db }) => {
      const row = await this.#find(db, id);
      const before = JSON.parse(row.record) as OrderRecord;
      if (before.state !== "reconcile_required" && before.state_source !== "owner") {
        throw new ToolError(
          "nothing_to_reconcile",
          `The gateway reports order ${id} as ${before.state}, so it stands.`,
        );
      }
      const seen = before.state_source === "owner" ? 0 : (before.filled ?? 0);
      if (filled !== undefined && (filled < seen || filled > (before.quantity ?? Infinity))) {
        throw new ToolError("invalid_input", `The filled quantity must be from ${seen} to ${before.quantity}.`);
      }
      const total = filled ?? (outcome === "filled" ? before.quantity : before.filled);
      const record: OrderRecord = { ...before, state: outcome, state_source: "owner", filled: total };
      if (JSON.stringify(record) !== row.record)
        await this.#apply(db, { key: row.key, kind: "reconciled", record }, now);
    });
  }

  /** Those still working, and those that may be. */
  async unresolved(): Promise<JournalOrder[]> {
    return (await this.#orders().where("state", "in", ["open", "reconcile_required"]).orderBy("id").execute()).map(
      orderFrom,
    );
  }

  /** Orders with an event in the period, the latest first. */
  async activeIn({ from, to }: Period, limit: number): Promise<JournalOrder[]> {
    const events = this.#database.read
      .selectFrom("order_events")
      .select("order_id")
      .where("at", ">=", from)
      .where("at", "<=", to);
    const rows = await this.#orders()
      .where("id", "in", events)
      .orderBy("updated_at", "desc")
      .orderBy("id", "desc")
      .limit(limit)
      .execute();
    return rows.map(orderFrom);
  }

  async find(id: string): Promise<JournalOrder> {
    return orderFrom(await this.#find(this.#database.read, id));
  }

  /** The latest `limit` events, oldest first. */
  async eventsOf({ id }: JournalOrder, limit: number): Promise<{ events: OrderEvent[]; events_truncated: boolean }> {
    const rows = await this.#database.read
      .selectFrom("order_events")
      .select("event")
      .where("order_id", "=", Number(id.slice(1)))
      .orderBy("id", "desc")
      .limit(limit + 1)
      .execute();
    const events = rows.slice(0, limit).map(({ event }) => JSON.parse(event) as OrderEvent);
    return { events: events.reverse(), events_truncated: rows.length > limit };
  }

  /** The parts of the period in which an order could have come and gone unseen. */
  async unwatched({ from, to }: Period): Promise<Period[]> {
    const watched = await this.#watches(this.#database.read)
      .where("until", ">=", from)
      .where("since", "<=", to)
      .orderBy("since")
      .execute();
    const gaps: Period[] = [];
    let cursor = from;
    for (const { since, until } of [...watched, { since: to, until: to }]) {
      if (Date.parse(since) - Date.parse(cursor) > MAX_PAUSE_MS) gaps.push({ from: cursor, to: since });
      if (until > cursor) cursor = until;
    }
    return gaps;
  }

  async lastWatched(): Promise<string | null> {
    return (
      (await this.#watches(this.#database.read).orderBy("until", "desc").limit(1).executeTakeFirst())?.until ?? null
    );
  }

  #orders(db = this.#database.read): SelectQueryBuilder<Tables, "orders", Selectable<Tables["orders"]>> {
    return db
      .selectFrom("orders")
      .selectAll()
      .where((eb) => eb.and({ ...this.#scope }));
  }

  #watches(db: Kysely<Tables>): SelectQueryBuilder<Tables, "order_watches", Selectable<Tables["order_watches"]>> {
    return db
      .selectFrom("order_watches")
      .selectAll()
      .where((eb) => eb.and({ ...this.#scope }));
  }

  /** By the journal's own id, the permanent id, or the broker's order id, which other clients can reuse. */
  async #find(db: Kysely<Tables>, id: string): Promise<Selectable<Tables["orders"]>> {
    const local = /^j(\d+)$/i.exec(id)?.[1];
    const exact = await (local
      ? this.#orders(db).where("id", "=", Number(local))
      : this.#orders(db).where("key", "=", id)
    ).execute();
    const matches = exact.length > 0 ? exact : await this.#orders(db).where("broker_id", "=", id).execute();
    const [row, other] = matches;
    if (!row) throw new ToolError("order_not_found", `The journal of ${this.#scope.account} has no order ${id}.`);
    if (!other) return row;
    throw new ToolError(
      "order_ambiguous",
      `Several orders had id ${id}. Use one of ${matches.map((match) => `J${match.id}`).join(", ")}.`,
    );
  }

  async #apply(db: Kysely<Tables>, { key, kind, record }: OrderChange, now: Date): Promise<void> {
    const at = now.toISOString();
    const { state, state_source, broker_status, quantity, filled, limit_price, stop_price } = record;
    const changed = {
      state,
      broker_id: record.order_id?.toString() ?? null,
      record: JSON.stringify(record),
      updated_at: at,
    };
    const { id } = await db
      .insertInto("orders")
      .values({ ...this.#scope, key, first_seen: at, ...changed })
      .onConflict((conflict) => conflict.columns(["account", "mode", "key"]).doUpdateSet(changed))
      .returning("id")
      .executeTakeFirstOrThrow();
    const event: OrderEvent = {
      at,
      kind,
      state,
      state_source,
      broker_status,
      quantity,
      filled,
      limit_price,
      stop_price,
    };
    await db
      .insertInto("order_events")
      .values({ order_id: id, at, event: JSON.stringify(event) })
      .execute();
  }

  async #noteWatching(db: Kysely<Tables>, now: Date): Promise<void> {
    const at = now.toISOString();
    const recent = new Date(now.getTime() - MAX_PAUSE_MS).toISOString();
    const running = await this.#watches(db).where("until", ">=", recent).where("until", "<=", at).executeTakeFirst();
    if (running) await db.updateTable("order_watches").set({ until: at }).where("id", "=", running.id).execute();
    else
      await db
        .insertInto("order_watches")
        .values({ ...this.#scope, since: at, until: at })
        .execute();
  }
}

function orderFrom({ id, first_seen, updated_at, record }: Selectable<Tables["orders"]>): JournalOrder {
  return { id: `J${id}`, ...(JSON.parse(record) as OrderRecord), first_seen, updated_at };
}
