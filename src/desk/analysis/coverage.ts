import { groupBy } from "../collections.ts";
import { type Maybe, sum } from "../numbers.ts";
import type { JournalOrder } from "../orders/journal-order.ts";
import { isSound, type Observed } from "../quality.ts";
import type { Book, Position } from "./book.ts";

export interface Coverage {
  con_id: number;
  symbol: string;
  label: string;
  state:
    | "covered"
    | "partial"
    | "unprotected"
    | "orphaned_order"
    | "reconcile_required"
    | "not_protectable"
    | "unknown";
  held: number;
  protected: Maybe;
  order_ids: string[];
}

const STOPS = ["STP", "STP LMT", "STP PRT", "TRAIL", "TRAIL LIMIT"];
const WORKING = ["Submitted", "PreSubmitted"];

/** Compares working stops with holdings. `orders` are those still open, and those that vanished unobserved. */
export function protectionCoverage(book: Book, orders: Observed<JournalOrder[]>, withOptions: boolean): Coverage[] {
  const canSee = isSound(book.quality.positions) && isSound(orders.quality);
  const all = orders.value ?? [];
  const stops = all.filter((order) => STOPS.includes(order.order_type ?? "") && !awaitsParent(order, all));
  const claimed = new Set<JournalOrder>();
  const held = book.positions.map((position): Coverage => {
    const closing = position.quantity > 0 ? "SELL" : "BUY";
    const own = stops.filter(({ instrument, action }) => instrument.con_id === position.con_id && action === closing);
    for (const order of own) claimed.add(order);
    const covered = canSee ? protectedQuantity(own) : null;
    const { con_id, symbol, label, quantity } = position;
    const state =
      canBeProtected(position, withOptions) || own.length > 0 ? stateOf(position, own, covered) : "not_protectable";
    return { con_id, symbol, label, state, held: quantity, protected: covered, order_ids: own.map(({ id }) => id) };
  });
  const orphans = stops
    .filter((order) => canSee && order.state === "open" && !claimed.has(order))
    .map(({ id, instrument: { con_id, symbol, label } }): Coverage => {
      return { con_id, symbol, label, state: "orphaned_order", held: 0, protected: null, order_ids: [id] };
    });
  return [...held, ...orphans];
}

export function canBeProtected({ sec_type, quantity }: Position, withOptions: boolean): boolean {
  return (sec_type === "STK" && Math.abs(quantity) >= 1) || (withOptions && sec_type === "OPT" && quantity > 0);
}

function stateOf({ quantity }: Position, stops: JournalOrder[], covered: Maybe): Coverage["state"] {
  if (covered === null) return "unknown";
  // A stop for more than is held would open a position the other way.
  if (covered > Math.abs(quantity) || stops.some(({ state }) => state !== "open")) return "reconcile_required";
  if (covered === 0) return "unprotected";
  return covered >= Math.trunc(Math.abs(quantity)) ? "covered" : "partial";
}

/** Of orders that cancel each other, only one can fill. */
function protectedQuantity(stops: JournalOrder[]): Maybe {
  const working = stops.filter(({ state, broker_status }) => state === "open" && WORKING.includes(broker_status ?? ""));
  if (working.some(({ remaining }) => remaining === null)) return null;
  const groups = [...groupBy(working, ({ oca_group, id }) => oca_group ?? id).values()];
  return sum(groups.map((group) => Math.max(...group.map(({ remaining }) => remaining ?? 0))));
}

/** A bracket's stop protects nothing until its entry has filled. */
function awaitsParent({ parent_order_id, client_id }: JournalOrder, orders: JournalOrder[]): boolean {
  if (parent_order_id === null) return false;
  return orders.some(
    (parent) => parent.state === "open" && parent.order_id === parent_order_id && parent.client_id === client_id,
  );
}
