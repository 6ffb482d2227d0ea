import { isDeepStrictEqual } from "node:util";
import type { OrderReports, ReportedFill, ReportedOrder } from "../broker/order-reports.ts";
import { groupBy, unique } from "../collections.ts";
import { difference, largest, type Maybe, product, sum } from "../numbers.ts";

export const OUTCOMES = ["filled", "cancelled", "expired", "rejected"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What the journal knows of one order. */
export interface OrderRecord extends ReportedOrder {
  /** `reconcile_required`: it left the gateway's lists without a word on how it ended. */
  state: "open" | "reconcile_required" | "unknown" | Outcome;
  state_source: "gateway" | "owner";
  remaining: Maybe;
  average_price: Maybe;
  fills: Pick<ReportedFill, "exec_id" | "quantity" | "price" | "broker_time">[];
}

export interface JournalOrder extends OrderRecord {
  id: string;
  first_seen: string;
  updated_at: string;
}

export interface OrderChange {
  key: string;
  kind: "observed" | "changed" | "fill" | "ended" | "vanished" | "reconciled";
  record: OrderRecord;
}

const COMPLETED_STATES: Record<string, Outcome> = {
  Filled: "filled",
  Cancelled: "cancelled",
  ApiCancelled: "cancelled",
  Inactive: "rejected",
};

/** What one whole set of the gateway's lists adds to what was known. The same lists twice add nothing. */
export function changesFrom(known: ReadonlyMap<string, OrderRecord>, reports: OrderReports): OrderChange[] {
  const open = new Map(reports.open.map((order) => [keyOf(order), order]));
  const completed = new Map(reports.completed.map((order) => [keyOf(order), order]));
  const fills = groupBy(reports.fills, keyOf);
  return unique([...known.keys(), ...open.keys(), ...completed.keys(), ...fills.keys()]).flatMap((key) => {
    const before = known.get(key);
    const record = nextRecord(before, open.get(key), completed.get(key), fills.get(key) ?? []);
    return record && !isDeepStrictEqual(record, before) ? { key, kind: kindOf(before, record), record } : [];
  });
}

/** An assignment or exercise has no order, so its execution stands for one. */
export function keyOf(report: ReportedOrder | ReportedFill): string {
  if (report.perm_id !== 0) return String(report.perm_id);
  return "exec_id" in report ? `execution ${executionOf(report)}` : `order ${report.client_id} ${report.order_id}`;
}

function nextRecord(
  before: OrderRecord | undefined,
  open: ReportedOrder | undefined,
  completed: ReportedOrder | undefined,
  newFills: ReportedFill[],
): OrderRecord | undefined {
  const report = completed ?? open;
  const base = before ?? report ?? (newFills[0] && orderBehind(newFills[0]));
  if (!base) return undefined;
  // A completed order is reported with fewer fields, so what was known stays.
  const terms = { ...base, ...Object.fromEntries(Object.entries(report ?? {}).filter(([, value]) => value !== null)) };
  const fills = mergedFills(before?.fills ?? [], newFills);
  const executed = fills.length === 0 ? null : sum(fills.map(({ quantity }) => quantity));
  const filled = largest([terms.filled, executed]);
  const isFull = terms.quantity !== null && filled !== null && filled >= terms.quantity;
  const state = stateOf(before, open, completed, isFull);
  return {
    ...terms,
    instrument: base.instrument,
    filled,
    state,
    state_source: !report && !isFull && before ? before.state_source : "gateway",
    remaining: state === "open" ? difference(terms.quantity, filled) : null,
    average_price: product(sum(fills.map(({ quantity, price }) => product(quantity, price))), executed && 1 / executed),
    fills,
  };
}

function stateOf(
  before: OrderRecord | undefined,
  open: ReportedOrder | undefined,
  completed: ReportedOrder | undefined,
  isFull: boolean,
): OrderRecord["state"] {
  const ended = COMPLETED_STATES[(completed ?? open)?.broker_status ?? ""];
  if (completed) return ended ?? "unknown";
  // In the open list, "Inactive" is an order held back, which can still start working.
  if (open) return ended && ended !== "rejected" ? ended : "open";
  if (isFull) return "filled";
  return before?.state === "open" ? "reconcile_required" : (before?.state ?? "unknown");
}

function kindOf(before: OrderRecord | undefined, after: OrderRecord): OrderChange["kind"] {
  if (!before) return "observed";
  if (before.state !== after.state && after.state !== "open")
    return after.state === "reconcile_required" ? "vanished" : "ended";
  return isDeepStrictEqual(before.fills, after.fills) ? "changed" : "fill";
}

/** A correction repeats an execution's id with a higher last part, and replaces it. */
function mergedFills(known: OrderRecord["fills"], reported: ReportedFill[]): OrderRecord["fills"] {
  const all = [...known, ...reported].map(({ exec_id, quantity, price, broker_time }) => ({
    exec_id,
    quantity,
    price,
    broker_time,
  }));
  return [
    ...new Map(
      all.sort((a, b) => a.exec_id.localeCompare(b.exec_id)).map((fill) => [executionOf(fill), fill]),
    ).values(),
  ];
}

function executionOf({ exec_id }: { exec_id: string }): string {
  return exec_id.replace(/\.\d+$/, "");
}

function orderBehind({ perm_id, instrument, action }: ReportedFill): ReportedOrder {
  return {
    perm_id,
    instrument,
    action,
    order_id: null,
    client_id: null,
    parent_order_id: null,
    oca_group: null,
    order_type: null,
    quantity: null,
    filled: null,
    limit_price: null,
    stop_price: null,
    trail_percent: null,
    time_in_force: null,
    broker_status: null,
  };
}
