import type { Selectable } from "kysely";
import { compiledOnce } from "../../storage/compiled-once.ts";
import type { Db } from "../tables.ts";
import type { AgentTables } from "./tables.ts";

export type TurnRow = Selectable<AgentTables["turns"]>;

export const turnsIn = compiledOnce((db: Db, which: Pick<TurnRow, "state" | "agent_id" | "room_id">) =>
  db
    .selectFrom("turns")
    .selectAll()
    .where((where) => where.and(which))
    .orderBy("message_seq"),
);

export const turnById = compiledOnce((db: Db, { id }: Pick<TurnRow, "id">) =>
  db.selectFrom("turns").selectAll().where("id", "=", id),
);

export const insertQueued = compiledOnce(
  (db: Db, turn: Pick<TurnRow, "id" | "room_id" | "agent_id" | "starter_id" | "message_id" | "message_seq">) =>
    db.insertInto("turns").values({ ...turn, state: "queued" }),
);

export const markRunning = compiledOnce((db: Db, { id, started_by }: Pick<TurnRow, "id" | "started_by">) =>
  db.updateTable("turns").set({ state: "running", started_by }).where("id", "=", id),
);

export const markEnded = compiledOnce((db: Db, { id }: Pick<TurnRow, "id">) =>
  db.updateTable("turns").set({ state: "ended" }).where("id", "=", id),
);
