import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { IBApi } from "@stoqey/ib";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cleanUp } from "../../../test/harness/clean-up.ts";
import { REPLIES, REQUEST } from "../../sim/desk/replies.ts";
import { decodeFrames, encodeFrame, notice } from "../../sim/desk/wire.ts";
import { setSetting } from "../config/edit.ts";
import { gatewaySettings } from "../config/gateway-settings.ts";
import { testDesk } from "../desk.fixture.ts";
import { balancesFrom } from "./account-values.ts";
import { instrumentFrom, listed } from "./contracts.ts";

const withReply = (type, change) => ({
  arrange: ({ gateway }) => {
    gateway.replies[type] = (request, world) => change(REPLIES[type](request, world), request);
  },
});
const sent = (t, type) => t.requests.filter(([first]) => first === type);

test("one value arriving per currency gives the same totals in any order", () => {
  const values = [
    ["NetLiquidation", "EUR", "1000"],
    ["TotalCashValue", "EUR", "100"],
    ["TotalCashValue", "USD", "50"],
    ["TotalCashValue", "BASE", "145"],
    ["GrossPositionValue", "USD", "70"],
    ["BuyingPower", "EUR", "1.7976931348623157E308"],
    ["AvailableFunds", "EUR", ""],
    ["$LEDGER-ExchangeRate", "USD", "0.9"],
    ["CashBalance", "BASE", "145"],
    ["CashBalance", "USD", "50"],
  ].map(([tag, currency, value]) => ({ tag, currency, value }));
  fc.assert(
    fc.property(fc.shuffledSubarray(values, { minLength: values.length }), (shuffled) => {
      expect(balancesFrom(shuffled)).toMatchObject({
        base_currency: "EUR",
        totals: {
          net_liquidation: 1000,
          total_cash: 145,
          gross_position_value: null,
          buying_power: null,
          available_funds: null,
        },
        currencies: [{ currency: "USD", exchange_rate: 0.9, cash: 50 }],
      });
    }),
    { seed: 7 },
  );
});

test("frames survive being cut anywhere", () => {
  const frame = fc.array(
    fc.string({ unit: "grapheme-ascii" }).map((text) => text.replaceAll("\0", "")),
    { minLength: 1 },
  );
  fc.assert(
    fc.property(fc.array(frame), fc.nat(200), (frames, cut) => {
      const bytes = Buffer.concat(frames.map(encodeFrame));
      const first = decodeFrames(bytes.subarray(0, cut));
      expect([...first.frames, ...decodeFrames(Buffer.concat([first.rest, bytes.subarray(cut)])).frames]).toEqual(
        frames,
      );
    }),
    { seed: 7 },
  );
});

test("the standard ports are probed only when none is pinned, and never offline", () => {
  const ports = (config, env) => gatewaySettings(config, env).candidates.map(({ port }) => port);
  expect(ports({}, {})).toEqual([4001, 4002, 7496, 7497]);
  expect(ports({ gateway: "1" }, { CANARY_GATEWAY: "host:2" })).toEqual([2]);
  expect(ports({}, { CANARY_OFFLINE: "1" })).toEqual([]);
});

test("a client id clash is named, and the id is not changed until the owner changes it", async () => {
  const t = await testDesk({ gateway: { takenClientIds: [15] }, web: null });
  await expect(t.call("account")).rejects.toMatchObject({ code: "client_id_in_use" });
  expect(new Set(sent(t, REQUEST.start).map((fields) => fields[2]))).toEqual(new Set(["15"]));
  await setSetting(t.client.paths.config, "client_id", "16");
  expect(await t.call("status")).toMatchObject({ state: "online", client_id: 16 });
});

test("a listener that says nothing ends in a named error", async () => {
  const silent = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  await once(silent, "listening");
  cleanUp(() => silent.close());
  const t = await testDesk({
    config: { gateway: `127.0.0.1:${silent.address().port}` },
    pace: { handshakeMs: 100 },
    web: null,
  });
  await expect(t.call("account")).rejects.toMatchObject({ code: "gateway_silent" });
  expect(await t.call("status")).toMatchObject({ state: "offline", last_error: { code: "gateway_silent" } });
});

test("after 1100 data is stale and no rule passes, and after 1101 the desk subscribes again", async () => {
  const t = await testDesk();
  const before = await t.call("account");
  t.advance(5);
  t.gateway.announce(notice(1100, "Connectivity between IB and TWS has been lost."));
  await expect.poll(async () => (await t.call("status")).state).toBe("degraded");
  expect(await t.call("account")).toMatchObject({
    totals: before.totals,
    pnl: { status: "stale" },
    authority: { freshness: "stale", as_of: before.authority.as_of, reason: { code: "upstream_lost" } },
  });
  expect((await t.call("rules")).counts.pass).toBe(0);

  t.world.positions[0].quantity = 123;
  t.gateway.announce(notice(1101, "Connectivity has been restored - data lost."));
  await expect
    .poll(() => t.call("positions", { symbol: "aapl" }))
    .toMatchObject({ stocks: [{ quantity: 123 }], authority: { freshness: "current" } });
});

test("a gateway that is already cut off when the desk connects gives nothing as current", async () => {
  const broken = notice(2110, "Connectivity between Trader Workstation and server is broken.");
  const t = await testDesk({ ...withReply(REQUEST.start, (frames) => [...frames, broken]), web: null });
  await expect(t.call("account")).rejects.toMatchObject({ code: "upstream_lost" });
  t.gateway.announce(notice(2104, "Market data farm connection is OK:simfarm"));
  await expect.poll(async () => (await t.call("status")).state).toBe("online");
  expect((await t.call("account")).authority.freshness).toBe("current");
});

test("the names' daily P&L adds up to the account's, across currencies", async () => {
  const t = await testDesk({ web: null });
  const { by_underlying } = await t.call("positions");
  const total = by_underlying.reduce((sum, { daily_pnl_base }) => sum + daily_pnl_base, 0);
  expect(total).toBeCloseTo((await t.call("account")).pnl.daily, 1);
});

test("the regime does not take a bar read before the close for the close", async () => {
  const t = await testDesk({ web: null });
  const vixReads = async (minutes) => {
    t.advance(minutes);
    await t.call("regime");
    return sent(t, REQUEST.history).filter((fields) => fields[3] === "VIX").length;
  };
  // At 15:30, 15:55, 16:05 and 16:25 in New York.
  expect([await vixReads(270), await vixReads(25), await vixReads(10), await vixReads(20)]).toEqual([1, 1, 2, 2]);
});

test("a trail is sized by the bars alone, whatever unit the mark is in", async () => {
  const atr = async (options) => {
    const { proposals } = await (await testDesk({ ...options, web: null })).call("proposals");
    return proposals.find(({ kind, symbol }) => kind === "trailing_stop" && symbol === "SAP").figures.atr_pct;
  };
  const inPounds = (frames) => frames.map((row) => (row[3] === "SAP" ? row.with(-6, row.at(-6) / 100) : row));
  const plain = await atr({});
  expect(plain).toBeGreaterThan(0);
  expect(await atr(withReply(REQUEST.accountUpdates, inPounds))).toBe(plain);
});

test("after the gateway's restart the desk reconnects and resubscribes by itself", async () => {
  const t = await testDesk({ web: null });
  await t.call("account");
  await t.gateway.close();
  await expect.poll(async () => (await t.call("positions")).authority.freshness).toBe("stale");
  t.world.positions[0].quantity = 7;
  await t.startGateway();
  await expect.poll(() => sent(t, REQUEST.accountUpdates).length).toBe(2);
  expect((await t.call("positions")).stocks[0].quantity).toBe(7);
});

test("accounts are never merged, and one's last reading never stands in for another's", async () => {
  const t = await testDesk({ arrange: ({ world }) => world.accounts.push("U7654321"), web: null });
  const choose = (account) => setSetting(t.client.paths.config, "account", account);
  await expect(t.call("account")).rejects.toMatchObject({ code: "gateway_account_unpinned" });
  await choose("u7654321");
  expect(await t.call("account")).toMatchObject({
    totals: { net_liquidation: 5000 },
    authority: { scope: { mode: "live" } },
  });
  expect((await t.call("orders_open")).orders).toEqual([]);
  await choose("DU0000001");
  expect((await t.call("account")).totals.net_liquidation).toBe(239_987);
  await choose("U1");
  await expect(t.call("account")).rejects.toMatchObject({ code: "gateway_account_mismatch" });
});

test.each([
  ["is cut short", (frame) => frame.slice(0, 5 + 8 * 60 + 3)],
  ["has a blank close", (frame) => frame.with(5 + 8 * 60 + 4, "")],
  ["is empty", (frame) => [...frame.slice(0, 4), 0]],
])("a history reply that %s is an error, not a short healthy series", async (_, spoil) => {
  const t = await testDesk({
    ...withReply(REQUEST.history, (frames, request) => (request[3] === "AAPL" ? frames.map(spoil) : frames)),
    web: null,
  });
  expect((await t.call("technical", { symbols: ["AAPL", "MSFT"] })).rows).toMatchObject([
    { data_quality: "error", bars: 0, price: null, missing_reasons: ["history_unreadable"] },
    { data_quality: "ok" },
  ]);
});

test("history stays within sixty requests in ten minutes", async () => {
  const t = await testDesk({ web: null });
  const ask = (from) => t.call("technical", { symbols: Array.from({ length: 40 }, (_, index) => `S${from + index}`) });
  await ask(0);
  expect((await ask(40)).rows.at(-1).missing_reasons).toEqual(["history_paced"]);
  expect(sent(t, REQUEST.history)).toHaveLength(60);
});

test("proposals for a long list of holdings leave history for other tools", async () => {
  const holdMany = ({ world }) => {
    for (let conId = 1; conId <= 61; conId++) {
      const listing = { ...world.listings[0], conId, symbol: `S${conId}` };
      world.listings.push(listing);
      world.positions.push({ listing, quantity: 1, cost: 1 });
    }
    world.sessions = world.sessions.slice(-20);
  };
  const t = await testDesk({ arrange: holdMany, web: null });
  expect((await t.call("proposals")).proposals.at(-1).figures).toMatchObject({ atr_pct: null, trail_pct: 10 });
  expect((await t.call("technical", { symbols: ["QQQ"] })).rows[0].price).toBe(610);
});

test("delayed data is announced and still read, and unset values are missing", async () => {
  const delayed = (frames, [, , id]) => [
    notice(10167, "Displaying delayed market data.", id),
    ...frames.map((frame) =>
      frame[0] === 58
        ? frame.with(3, 3)
        : frame[0] === 21
          ? frame.with(10, -2)
          : frame[3] === "1"
            ? frame.with(4, -1)
            : frame,
    ),
  ];
  const t = await testDesk({ ...withReply(REQUEST.quote, delayed), web: null });
  expect((await t.call("positions")).options[0].quote).toMatchObject({
    data_type: "delayed",
    bid: null,
    ask: 3.37,
    greeks: { delta: expect.closeTo(0.255, 2), theta: null },
  });
});

test("after error 10089 delayed ticks are still read, and with none it is the reason", async () => {
  const refusal = (id) => notice(10089, "Requested market data requires additional subscription for API.", id);
  const t = await testDesk({
    ...withReply(REQUEST.quote, (frames, [, , id, , symbol]) => [refusal(id), ...(symbol === "DIA" ? [] : frames)]),
    web: null,
  });
  expect((await t.desk.quotes.read(listed("SPY"))).value).toMatchObject({ last: 680 });
  vi.useFakeTimers({ toFake: ["setTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const reading = t.desk.quotes.read(listed("DIA"));
  await t.desk.quotes.read(listed("QQQ"));
  vi.advanceTimersByTime(t.desk.pace.settleMs);
  expect((await reading).quality.reason).toMatchObject({ code: "not_subscribed" });
});

test("a position that cannot be read makes the list partial and its totals missing", async () => {
  const t = await testDesk({
    ...withReply(REQUEST.accountUpdates, (frames) =>
      frames.map((frame) => (frame[3] === "MSFT" ? frame.slice(0, 9) : frame)),
    ),
    web: null,
  });
  expect(await t.call("positions")).toMatchObject({
    authority: { availability: "partial" },
    portfolio: { net_exposure_base: null },
  });
});

describe.skipIf(!process.env.CANON_REFERENCE_DATA)("frames recorded from a real gateway", () => {
  function recorded(name) {
    const text = readFileSync(`${process.env.CANON_REFERENCE_DATA}/desk/wire/tws_interactions.yaml`, "utf8");
    const section = text.split(/^- name: /m).find((part) => part.startsWith(name));
    return [...section.matchAll(/- raw: "(.*)\\0"/g)].map(([, raw]) => raw.split("\\0"));
  }
  const replay = ({ gateway: { replies } }) => {
    replies[REQUEST.start] = () => [...recorded("managed_accounts"), [9, 1, 1]];
    replies[REQUEST.summary] = ([, , id]) => recorded("account_summary").map((frame) => frame.with(2, id));
    replies[REQUEST.time] = () => recorded("server_time");
    replies[61] = () => recorded("positions");
  };

  test("the accounts and the summary give the account's totals", async () => {
    const t = await testDesk({ gateway: { serverVersion: 173 }, arrange: replay, web: null });
    expect(await t.call("account")).toMatchObject({
      base_currency: "USD",
      totals: {
        net_liquidation: 246_447.83,
        total_cash: 269_339.33,
        gross_position_value: 23_172.6,
        buying_power: null,
      },
      authority: { scope: { account: "ACCOUNT_ID" }, fields: { buying_power: false } },
    });
  });

  test("the time and the positions decode, and their contracts are read", async () => {
    const { gateway } = await testDesk({ gateway: { serverVersion: 173 }, arrange: replay, web: null });
    const api = new IBApi({ host: "127.0.0.1", port: gateway.port, clientId: 1, maxReqPerSec: 40 });
    cleanUp(() => api.disconnect());
    const seen = [];
    api
      .on("currentTime", (time) => seen.push(time))
      .on("position", (_, contract, quantity) => seen.push({ ...instrumentFrom(contract), quantity }));
    await new Promise((resolve) =>
      api
        .on("nextValidId", () => api.reqCurrentTime().reqPositions())
        .on("positionEnd", resolve)
        .connect(),
    );
    expect(seen).toMatchObject([
      1_752_606_307,
      { label: "AAPL", multiplier: 1, strike: null, quantity: -110 },
      { label: "ES 2025-09-19", multiplier: 50, quantity: 1 },
    ]);
  });
});
