import fc from "fast-check";
import { expect, test } from "vitest";
import { sessionsFrom } from "../../../calendar/sessions.ts";
import { DEFAULT_POLICY } from "../../config/default-policy.ts";
import { flexXml, trade } from "../flex.fixture.ts";
import { parseStatements } from "../statement.ts";
import { accountPnl } from "./account-pnl.ts";
import { changesIn } from "./changes.ts";
import { reviewEdge } from "./edge.ts";

const DAYS = [...sessionsFrom("us", "2026-01-02")].map(({ date }) => date).filter((date) => date <= "2026-06-30");
const EQUITY = [
  { reportDate: "20260102", total: 100_000, currency: "USD" },
  { reportDate: "20260630", total: 120_000, currency: "USD" },
];

function recordOf(trades, sections = {}) {
  const contracts = [...new Set(trades.map(({ conid }) => conid))];
  const held = contracts.map((conid) => ({
    conid,
    reportDate: "20260630",
    position: trades.reduce((total, row) => total + (row.conid === conid ? row.quantity : 0), 0),
  }));
  const extents = parseStatements(
    flexXml({ Trades: trades, OpenPositions: held, EquitySummaryInBase: EQUITY, ...sections }),
  );
  return { extents, ledger: extents[0].ledger };
}

/** Contracts 1 to 20 close at 100 every day, unless `close` says otherwise. */
function edgeOf(trades, { sections, close = () => 100, ...query } = {}) {
  const series = DAYS.map((date, day) => ({ date, value: close(day) }));
  const byContract = new Map(Array.from({ length: 20 }, (_, index) => [index + 1, series]));
  return reviewEdge(
    recordOf(trades, sections),
    { byContract, context: {} },
    { window: "365d", limit: 10, ...query },
    DEFAULT_POLICY.edge,
  );
}
const entries = (count, quantity, price, day = 10) =>
  Array.from({ length: count }, (_, index) => trade(DAYS[day], quantity, price, { conid: index + 1 }));

test("account P&L is the change in equity less deposits and transfers, and is missing if those are", () => {
  const cash = (type, amount, reportDate = "20260302") => ({
    type,
    amount,
    reportDate,
    currency: "EUR",
    fxRateToBase: 1.2,
  });
  const sections = {
    CashTransactions: [
      cash("Deposits/Withdrawals", 10_000),
      cash("Dividends", 500),
      cash("Deposits/Withdrawals", 999, "20260102"),
    ],
    Transfers: [
      {
        reportDate: "20260401",
        direction: "OUT",
        quantity: -35,
        positionAmount: -3_500,
        cashTransfer: "",
        fxRateToBase: 1,
      },
      { reportDate: "20260401", direction: "IN", assetCategory: "CASH", cashTransfer: 500, fxRateToBase: 1 },
    ],
  };
  expect(edgeOf([], { sections }).account_pnl).toMatchObject({ external_flows: 9_000, pnl: 11_000 });
  expect(edgeOf([], { sections: { ...sections, Transfers: null } }).account_pnl.pnl).toBeNull();
});

test("a statement that starts on a Monday counts from Friday's equity", () => {
  const extents = parseStatements(flexXml({ EquitySummaryInBase: EQUITY }, { from: "20260105" }));
  expect(accountPnl({ extents, ledger: extents[0].ledger }, extents[0])).toMatchObject({
    from: "2026-01-02",
    pnl: 20_000,
  });
});

test("impact is quantity × (horizon close − VWAP) × horizon FX − costs", () => {
  const euro = { currency: "EUR", fxRateToBase: 1.1, ibCommission: -2, ibCommissionCurrency: "EUR" };
  const sections = { ConversionRates: [{ reportDate: DAYS[15], fromCurrency: "EUR", toCurrency: "USD", rate: 1.2 }] };
  const { findings } = edgeOf([trade(DAYS[10], 30, 98, euro), trade(DAYS[10], 10, 102, euro)], {
    sections,
    horizon_sessions: 5,
    close: (day) => 90 + day,
  });
  expect(findings).toMatchObject([
    { action: "entry", vwap: 99, horizon_date: DAYS[15], horizon_close: 105, impact: 283.6 },
  ]);
});

test("a flip is an exit and an entry that share its costs", () => {
  const { findings } = edgeOf([trade(DAYS[1], 100, 100), trade(DAYS[30], -400, 101, { ibCommission: -4 })], {
    horizon_sessions: 1,
  });
  expect(findings.map(({ action, quantity, impact }) => [action, quantity, impact])).toEqual([
    ["exit", -100, 99],
    ["entry", -300, 297],
  ]);
});

const euro = { currency: "EUR" };
// biome-ignore format: one exclusion a line, beside the nearest case that is scored
test.each([
  ["intervening_change", [trade(DAYS[10], 1, 100), trade(DAYS[15], 1, 100)]], [undefined, [trade(DAYS[10], 1, 100), trade(DAYS[16], 1, 100)]],
  ["missing_horizon", [trade(DAYS.at(-5), 1, 100)]], [undefined, [trade(DAYS.at(-6), 1, 100)]],
  ["missing_fx", [trade("20260115", 1, 100, euro)]], [undefined, [trade("20260202", 1, 100, euro)]],
  ["corporate_action", [trade(DAYS[10], 1, 100)], { CorporateActions: [{ conid: 1, reportDate: DAYS[90], quantity: 0 }] }],
  [undefined, [trade(DAYS[10], 1, 100)], { CorporateActions: [{ conid: 1, reportDate: DAYS[9], quantity: 0 }] }],
  ["corporate_action", [trade(DAYS[10], 1, 200)]],
  ["unsupported_asset", [trade(DAYS[10], 1, 100, { assetCategory: "FUT" })]],
  ["market_data_unavailable", [trade(DAYS[10], 1, 100, { conid: 99 })]],
  ["query_field_missing", [trade(DAYS[10], 1, 100, { ibCommission: undefined })]], ["query_field_missing", [trade(DAYS[10], 1, 100)], { CorporateActions: null }],
  ["position_path_unbalanced", [trade(DAYS[10], 1, 100)], { OpenPositions: null }], ["position_path_unbalanced", [trade(DAYS[10], 1, 100, { openCloseIndicator: "C" })]],
  ["position_path_unbalanced", [trade(DAYS[10], 1, 100)], { OpenPositions: [{ conid: 1, reportDate: DAYS[5], position: 7 }, { conid: 1, reportDate: "20260630", position: 1 }] }],
].map(([reason, trades, sections]) => ({ reason, trades, sections })))("at five sessions, the exclusion is $reason (example %#)", ({ reason, trades, sections }) => {
  expect(edgeOf(trades, { sections, horizon_sessions: 5 }).coverage.excluded).toEqual(reason ? { [reason]: 1 } : {});
});

test("a headline needs three observations, a total of 0.10% and a median of 0.02%", () => {
  const headline = (...impacts) =>
    edgeOf(impacts.map((impact, index) => trade(DAYS[10], 100, 100 - impact / 100, { conid: index + 1 }))).headline
      ?.total;
  expect([headline(20, 20, 60), headline(20, 20, 59), headline(19, 19, 62), headline(100, 100)]).toEqual([
    100,
    undefined,
    undefined,
    undefined,
  ]);
});

test("a headline whose total and median disagree says which change outweighs the rest", () => {
  const headline = (...prices) =>
    edgeOf(prices.map((price, index) => trade(DAYS[10], 100, price, { conid: index + 1, symbol: `S${index}` })))
      .headline;
  expect(headline(99, 99, 110)).toMatchObject({
    total: -800,
    median: 100,
    note: expect.stringMatching(/typical entry gained, but 1 of 3 lost more.* in S2/),
  });
  expect(headline(99, 99, 90).note).toBeNull();
});

test("a finding needs a notional of 0.25% and an impact of 0.02%, and ranks by their ratio", () => {
  const found = (quantity, price) => edgeOf(entries(1, quantity, price)).findings.length;
  expect([found(2, 125), found(2, 124.9), found(100, 99.8), found(100, 99.81)]).toEqual([1, 0, 1, 0]);
  expect(
    edgeOf([trade(DAYS[10], 1000, 99), trade(DAYS[10], 10, 105, { conid: 2 })]).findings.map(({ impact }) => impact),
  ).toEqual([-50, 1000]);
});

test("the default horizon is the longest with a quarter scored and one action seen three times", () => {
  const late = (count) => entries(count, 1, 100, DAYS.length - 10).map((row) => ({ ...row, conid: row.conid + 3 }));
  const horizon = (trades) => edgeOf(trades).horizon_sessions;
  expect([
    horizon([...entries(3, 1, 100), ...late(9)]),
    horizon([...entries(3, 1, 100), ...late(10)]),
    horizon([...entries(2, 1, 100), ...late(1)]),
  ]).toEqual([20, 5, 5]);
  expect(edgeOf(entries(2, 1, 100)).horizon_basis).toBe("too_few_scored");
});

test("a cancelled trade is no decision, and options keep realized and open P&L apart", () => {
  expect(
    edgeOf([trade(DAYS[10], 5, 100), trade(DAYS[11], -5, 100, { transactionType: "TradeCancel" })]).coverage.changes,
  ).toBe(0);
  const call = { conid: 30, assetCategory: "OPT", fxRateToBase: 2 };
  const sections = { OpenPositions: [{ ...call, reportDate: "20260630", position: 1, fifoPnlUnrealized: -20 }] };
  expect(
    edgeOf([trade(DAYS[10], -1, 3, { ...call, fifoPnlRealized: 50 })], { sections, option_id: "30" }),
  ).toMatchObject({
    options: { realized_pnl: 100, open_pnl: -40, open_as_of: "2026-06-30" },
    option: { activity: [{ quantity: -1, price: 3 }] },
  });
});

test("for any trades, each action fits the position before it", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -5, max: 5 }).filter(Boolean), { maxLength: 12 }), (quantities) => {
      let held = 0;
      for (const { action, quantity } of changesIn(
        recordOf(quantities.map((size, day) => trade(DAYS[day], size, 100))),
      )) {
        const after = held + quantity;
        expect(action).toBe(
          held === 0 ? "entry" : after === 0 ? "exit" : Math.abs(after) > Math.abs(held) ? "add" : "trim",
        );
        expect(held * after >= 0).toBe(true);
        held = after;
      }
      expect(held).toBe(quantities.reduce((total, size) => total + size, 0));
    }),
    { seed: 7, numRuns: 40 },
  );
});

test("option P&L that the statements cannot show is missing, not zero", () => {
  const held = { conid: 30, assetCategory: "OPT", fxRateToBase: 1, reportDate: "20260630", fifoPnlUnrealized: -20 };
  expect(edgeOf([], { sections: { Trades: null, OpenPositions: [held] } }).options.contracts).toMatchObject([
    { realized_pnl: null, open_pnl: -20 },
  ]);
  expect(edgeOf([trade(DAYS[10], -1, 3, { assetCategory: undefined, fifoPnlRealized: 50 })]).options).toMatchObject({
    realized_pnl: null,
    open_pnl: null,
  });
});
