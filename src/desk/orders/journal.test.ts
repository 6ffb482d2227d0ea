import fc from "fast-check";
import { expect, test } from "vitest";
import { REQUEST } from "../../sim/desk/replies.ts";
import { notice } from "../../sim/desk/wire.ts";
import { testDesk } from "../desk.fixture.ts";
import { changesFrom } from "./journal-order.ts";

test("an order is followed from its first sight to its fill, by any of its ids, without the broker's free text", async () => {
  const t = await testDesk({ web: null });
  const order = t.world.orders[2];
  await t.call("orders_open");
  for (const change of [{ price: 216 }, { filled: 10 }, { filled: 25, status: "Filled" }]) {
    Object.assign(order, change);
    t.advance(1);
    await t.call("orders_open");
  }
  const answers = await Promise.all(["J3", "13", "770013"].map((id) => t.call("order_status", { id })));
  expect(answers.map((answer) => answer.order.events.map(({ kind }) => kind))).toEqual(
    Array(3).fill(["observed", "changed", "fill", "ended"]),
  );
  expect(answers[0].order).toMatchObject({ state: "filled", quantity: 25, filled: 25, average_price: 216 });
  const history = await t.call("orders_history", { until: "2026-10-13", limit: 1, event_limit: 2 });
  expect(history).toMatchObject({ truncated: true, orders: [{ id: "J3", events_truncated: true }] });
  expect(JSON.stringify([answers, history])).not.toContain("another program");
});

test("an order that vanishes while nobody watches waits for the owner, and the gap is disclosed", async () => {
  const t = await testDesk({ web: null });
  await t.call("orders_open");
  await t.daemon.close();
  t.world.orders.shift();
  t.advance(600);
  await t.restart();

  expect((await t.call("orders_open")).reconcile_required).toMatchObject([{ id: "J1" }]);
  expect((await t.call("positions", { symbol: "MSFT" })).protection_coverage[0].state).toBe("reconcile_required");
  expect((await t.call("orders_history", { since: "2026-10-13T15:00:00Z" })).not_watching).toEqual([
    { from: "2026-10-13T15:00:00.000Z", to: "2026-10-14T01:00:00.000Z" },
  ]);
  await expect(t.call("reconcile", { id: "J2", outcome: "filled" })).rejects.toMatchObject({
    code: "nothing_to_reconcile",
  });
  await expect(t.call("reconcile", { id: "J1", outcome: "filled", filled: 61 })).rejects.toMatchObject({
    code: "invalid_input",
  });
  expect((await t.call("reconcile", { id: "J1", outcome: "cancelled" })).order).toMatchObject({
    state: "cancelled",
    state_source: "owner",
  });
  expect((await t.call("positions", { symbol: "MSFT" })).protection_coverage[0].state).toBe("unprotected");
});

test("a gateway that refuses to list orders is not taken to have none", async () => {
  const refuse = ({ gateway }) => {
    gateway.replies[REQUEST.openOrders] = () => [notice(321, "The API interface is currently in Read-Only mode.")];
  };
  const t = await testDesk({ arrange: refuse, web: null });
  await expect(t.call("orders_open")).rejects.toMatchObject({ code: "orders_refused" });
  expect((await t.call("positions")).protection_coverage[0].state).toBe("unknown");
});

test("after any sequence of reports, the same report again adds nothing", () => {
  const perm_id = fc.integer({ min: 1, max: 3 });
  const order = (...statuses) =>
    fc.record({ perm_id, quantity: fc.constant(10), filled: fc.nat(10), broker_status: fc.constantFrom(...statuses) });
  const fill = fc.record({
    perm_id,
    exec_id: fc.constantFrom("a.01", "a.02", "b.01"),
    quantity: fc.constant(5),
    price: fc.constant(1),
    broker_time: fc.constant(""),
  });
  const few = (item) => fc.array(item, { maxLength: 3 });
  const reports = fc.record({
    open: few(order("Submitted", "Inactive")),
    completed: few(order("Filled", "Cancelled")),
    fills: few(fill),
  });
  fc.assert(
    fc.property(fc.array(reports, { maxLength: 5 }), (sequence) => {
      const known = new Map();
      for (const report of sequence) {
        for (const { key, record } of changesFrom(known, report)) known.set(key, record);
        expect(changesFrom(known, report)).toEqual([]);
      }
    }),
    { seed: 7 },
  );
});
