import type { Result } from "../../../../desk/answers/answers.ts";
import type { Period } from "../../../../desk/orders/journal.ts";
import type { JournalOrder } from "../../../../desk/orders/journal-order.ts";
import { amount, table, time, words } from "../table.ts";

export function ordersOpen({ orders, reconcile_required }: Result<"orders_open">): string[] {
  const advice = "These vanished unobserved. Check them with the broker, then run `canary reconcile ID OUTCOME`.";
  return [
    orderTable(orders, "No orders were working."),
    reconcile_required.length > 0 ? `${advice}\n${orderTable(reconcile_required)}` : "",
  ];
}

export function ordersHistory({ period, orders, truncated, not_watching }: Result<"orders_history">): string[] {
  return [
    `From ${time(period.from)} to ${time(period.to)}`,
    orderTable(orders, "No orders were seen."),
    truncated ? "There are more. Raise --limit." : "",
    gaps(not_watching),
  ];
}

export function orderStatus({ order, not_watching }: Result<"order_status">): string[] {
  return [
    orderTable([order]),
    table(
      ["Seen", "Event", "State", "Says", "Filled"],
      order.events.map((event) => [time(event.at), event.kind, words(event.state), event.state_source, event.filled]),
    ),
    table(
      ["Execution", "Quantity", "Price", "Broker's time"],
      order.fills.map((fill) => [fill.exec_id, fill.quantity, amount(fill.price), fill.broker_time]),
      "",
    ),
    gaps(not_watching),
  ];
}

function orderTable(orders: JournalOrder[], whenEmpty?: string): string {
  const rows = orders.map((order) => [
    order.id,
    order.action,
    order.quantity,
    order.instrument.label,
    order.order_type,
    amount(order.limit_price),
    amount(order.stop_price),
    order.filled,
    words(order.state),
  ]);
  return table(["Id", "Side", "Quantity", "Contract", "Type", "Limit", "Stop", "Filled", "State"], rows, whenEmpty);
}

function gaps(periods: Period[]): string {
  return periods.map(({ from, to }) => `The desk was not watching from ${time(from)} to ${time(to)}.`).join("\n");
}
