import fc from "fast-check";
import { expect, test } from "vitest";
import { flexXml, trade } from "./flex.fixture.ts";
import { parseStatements } from "./statement.ts";

const contract = { conid: 1, symbol: "ABC", assetCategory: "STK", currency: "USD", fxRateToBase: 1 };
const OTHERS = {
  EquitySummaryInBase: ["20251231", "20260101", "20260630"].map((reportDate) => ({ reportDate, total: 5000 })),
  OpenPositions: [{ ...contract, reportDate: "20260630", position: 10, positionValue: 1000, fifoPnlUnrealized: 5 }],
  OptionEAE: [{ ...contract, date: "20260320", transactionType: "Expiration", quantity: -1, tradePrice: 0 }],
  CorporateActions: [{ ...contract, reportDate: "20260402", dateTime: "20260401;202500", quantity: 10, type: "FS" }],
  Transfers: [{ ...contract, date: "20260205", direction: "IN", quantity: 5, positionAmount: 500, cashTransfer: 0 }],
  CashTransactions: [{ ...contract, dateTime: "20260302", type: "Dividends", amount: 2.5 }],
  SecuritiesInfo: [{ conid: 1, symbol: "ABC", assetCategory: "STK" }],
  ConversionRates: [{ reportDate: "20260302", fromCurrency: "EUR", toCurrency: "USD", rate: 1.16 }],
};
const CODES = "TRNT EQUT POST OPTT CORP TRFR CTRN SECU RATE".split(" ");
const BROKER_NAMES = {
  accountId: "ClientAccountID",
  currency: "CurrencyPrimary",
  assetCategory: "AssetClass",
  position: "Quantity",
  buySell: "Buy/Sell",
  dateTime: "Date/Time",
  openCloseIndicator: "Open/CloseIndicator",
  transactionType: "Transaction Type",
};

function flexCsv(sections, { separator = ",", slashes = true, records = false, codes = false, end = "\n" } = {}) {
  const header = (name) => (BROKER_NAMES[name] ?? name.toUpperCase()).replace(slashes ? /^$/ : /[/ ]/, "");
  const tables = Object.values(sections).flatMap((given, index) => {
    const rows = given.map((row) => (row.rate ? row : { accountId: "U1", ...row }));
    const label = (word) => (codes ? [word, CODES[index]] : []);
    const lines = [
      [...label("HEADER"), ...Object.keys(rows[0]).map(header)],
      ...rows.map((row) => [...label("DATA"), ...Object.values(row)]),
    ];
    return records ? [["BOS", CODES[index], "A title"], ...lines, ["EOS", CODES[index], rows.length]] : lines;
  });
  const opening = ["BOF", "U1", "Query", 9, "20260101", "20260630"];
  return (records ? [opening, ["BOA", "U1"], ...tables, ["EOA", "U1"], ["EOF", "U1"]] : tables)
    .map((cells) => cells.map((cell) => `"${cell}"`).join(separator))
    .join(end);
}

test("in every layout that Flex offers, a CSV statement is the same as its XML", () => {
  const fill = fc
    .record({
      quantity: fc.integer({ min: -500, max: 500 }),
      symbol: fc.constantFrom("ABC", "EOS", "DATE"),
      buySell: fc.constantFrom("BUY", "SELL (Ca.)"),
      description: fc.constantFrom("ABC, INC; A|B", "TYPE"),
      levelOfDetail: fc.constantFrom("EXECUTION", "ORDER"),
    })
    .map((rest) => trade("20260302", 1, 100.5, { dateTime: "20260302;104500", openCloseIndicator: "O", ...rest }));
  const layout = fc.record({
    separator: fc.constantFrom(",", ";", "\t", "|"),
    end: fc.constantFrom("\n", "\r\n", "\n\n"),
    ...{ slashes: fc.boolean(), records: fc.boolean(), codes: fc.boolean() },
  });
  fc.assert(
    fc.property(
      fc.array(fill, { minLength: 1, maxLength: 4 }),
      layout,
      fc.constantFrom("", "My trades\n"),
      (Trades, style, title) => {
        const sections = { Trades, ...OTHERS };
        expect(parseStatements(title + flexCsv(sections, style))).toEqual(parseStatements(flexXml(sections)));
      },
    ),
    { seed: 7, numRuns: 80 },
  );
});

const Trades = [trade("20260302", 10, 100)];

test.each(["2026/03/02", "2 Mar 2026"])(
  "a spreadsheet's total row, case, exponents and date %s change nothing",
  (date) => {
    const saved = [
      trade(date, "1E+01", 100, { assetCategory: "stk", currency: "Usd" }),
      trade("", 10, "", { accountId: "Total" }),
    ];
    expect(parseStatements(flexCsv({ Trades: saved }))).toEqual(parseStatements(flexCsv({ Trades })));
  },
);

test("each account in a file keeps its own rows, and shares the rates", () => {
  const both = [...Trades, trade("20260303", 7, 100, { accountId: "U2" })];
  expect(parseStatements(flexCsv({ Trades: both, ConversionRates: OTHERS.ConversionRates }))).toMatchObject([
    { account: "U1", ledger: { Trades: [{ quantity: 10 }], ConversionRates: [{ fx: 1.16 }] } },
    { account: "U2", ledger: { Trades: [{ quantity: 7 }], ConversionRates: [{ fx: 1.16 }] } },
  ]);
});

test.each([
  [/no EOF record/, flexCsv({ Trades }, { records: true }).replace(/"EOF".*/, "")],
  [/cut short \(line 2\)/, flexCsv({ Trades }).slice(0, -1)],
  [/Line 2 has 13 values under 14/, flexCsv({ Trades }).slice(0, -4)],
  [/names no account/, "Symbol,TradeDate,Quantity,TradePrice\nABC,20260302,1,2"],
  [/day first or month first/, flexCsv({ Trades: [trade("03/02/2026", 1, 1)] })],
  [/not a number/, flexCsv({ Trades: [trade("20260302", 1, "1,5")] }, { separator: ";" })],
  [/not UTF-8/, Buffer.from(flexCsv({ Trades }), "utf16le").toString()],
  [/Activity Statement/, "Statement,Header,Field Name\nTrades,Header,Currency,Symbol,Quantity"],
])("a bad CSV is refused whole: %s", (message, text) => {
  expect(() => parseStatements(text)).toThrow(message);
});
