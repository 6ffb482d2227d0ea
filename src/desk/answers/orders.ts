import { DAY_MS } from "../../calendar/dates.ts";
import { ToolError } from "../../tools/tool.ts";
import { earlier } from "../collections.ts";
import type { Desk } from "../daemon/desk.ts";
import type { Journal, OrderEvent, Period } from "../orders/journal.ts";
import type { JournalOrder } from "../orders/journal-order.ts";
import { warningsAbout } from "../quality.ts";
import type { Input } from "../tools/inputs.ts";
import type { Answer, Authority } from "./answer.ts";
import { required } from "./observe.ts";

type JournalAnswer = Answer & { authority: Authority };
type OrderWithEvents = JournalOrder & { events: OrderEvent[]; events_truncated: boolean };

const DEFAULT_DAYS = 7;
const MAX_EVENTS = 200;

export async function ordersOpen(
  desk: Desk,
): Promise<JournalAnswer & { orders: JournalOrder[]; reconcile_required: JournalOrder[] }> {
  const { journal, ...common } = await freshJournal(desk);
  const all = await journal.unresolved();
  return {
    orders: all.filter(({ state }) => state === "open"),
    reconcile_required: all.filter(({ state }) => state !== "open"),
    ...common,
  };
}

export async function ordersHistory(
  desk: Desk,
  input: Input<"orders_history">,
): Promise<JournalAnswer & { period: Period; orders: OrderWithEvents[]; truncated: boolean; not_watching: Period[] }> {
  const { journal, ...common } = await freshJournal(desk);
  const now = desk.now().toISOString();
  const period = periodOf(input, now);
  const orders = await journal.activeIn(period, input.limit + 1);
  return {
    period,
    orders: await Promise.all(
      orders
        .slice(0, input.limit)
        .map(async (order) => ({ ...order, ...(await journal.eventsOf(order, input.event_limit)) })),
    ),
    truncated: orders.length > input.limit,
    not_watching: await journal.unwatched({ from: period.from, to: earlier(period.to, now) }),
    ...common,
  };
}

export async function orderStatus(
  desk: Desk,
  { id }: Input<"order_status">,
): Promise<JournalAnswer & { order: OrderWithEvents; not_watching: Period[] }> {
  const { journal, ...common } = await freshJournal(desk);
  const order = await journal.find(id);
  const to = order.state === "open" ? desk.now().toISOString() : order.updated_at;
  return {
    order: { ...order, ...(await journal.eventsOf(order, MAX_EVENTS)) },
    not_watching: await journal.unwatched({ from: order.first_seen, to }),
    ...common,
  };
}

/** A journal that has never seen the gateway's lists is an error, not an empty list. */
async function freshJournal(desk: Desk): Promise<JournalAnswer & { journal: Journal }> {
  await desk.orders.look();
  const { journal, scope, quality } = await desk.orders.journal();
  required(quality.as_of, quality);
  return { journal, authority: { scope, ...quality }, warning_details: warningsAbout({ orders: quality }) };
}

function periodOf({ since, until }: Input<"orders_history">, now: string): Period {
  const to = new Date(until?.length === 10 ? `${until}T23:59:59.999Z` : (until ?? now));
  const from = since ? new Date(since) : new Date(to.getTime() - DEFAULT_DAYS * DAY_MS);
  if (from > to) throw new ToolError("invalid_input", "since must not be later than until.");
  return { from: from.toISOString(), to: to.toISOString() };
}
