import { SECTIONS, type SectionName } from "./sections.ts";

const CODES: Record<string, SectionName> = {
  TRNT: "Trades",
  POST: "OpenPositions",
  OPTT: "OptionEAE",
  CORP: "CorporateActions",
  TRFR: "Transfers",
  CTRN: "CashTransactions",
  EQUT: "EquitySummaryInBase",
  RATE: "ConversionRates",
  SECU: "SecuritiesInfo",
};

/** Without codes, the first section that has its columns. `a|b` is either, and `!a` must be absent. */
const SIGNS: [SectionName, string][] = [
  ["ConversionRates", "fromcurrency tocurrency rate"],
  ["Transfers", "direction cashtransfer|positionamount|quantity !tradeprice"],
  ["Trades", "quantity tradeprice|ibcommission tradedate|datetime !direction"],
  ["OptionEAE", "quantity date transactiontype"],
  ["OpenPositions", "quantity|position positionvalue|markprice|fifopnlunrealized"],
  ["CorporateActions", "conid quantity reportdate|datetime actiondescription|type|proceeds !buysell !tradeprice"],
  ["CashTransactions", "amount type !quantity"],
  ["EquitySummaryInBase", "reportdate total !symbol"],
  ["SecuritiesInfo", "conid symbol !quantity !amount !date !reportdate !datetime"],
];

const OPTIONAL = "accountId description tradeTime openCloseIndicator buySell levelOfDetail".split(" ");
const ATTRIBUTES = new Map([
  ...[...Object.values(SECTIONS).flatMap(({ needs }) => needs.split(/[ |]/)), ...OPTIONAL].map(
    (name) => [plain(name), name] as const,
  ),
  ["clientaccountid", "accountId"],
  ["currencyprimary", "currency"],
  ["assetclass", "assetCategory"],
]);
const RENAMED: Partial<Record<SectionName, Record<string, string>>> = {
  OpenPositions: { quantity: "position" },
  ConversionRates: { dateTime: "reportDate" },
};

export function isHeader(cells: string[]): boolean {
  if (cells.some((cell) => /^-?\d/.test(cell))) return false;
  const known = cells.map((cell) => ATTRIBUTES.get(plain(cell))).filter(Boolean);
  return known.length >= 2 || (cells.length > 1 && known.includes("accountId"));
}

export function sectionCoded(code: string): SectionName | undefined {
  return CODES[code.toUpperCase()];
}

export function sectionWith(headers: string[]): SectionName | undefined {
  const present = new Set(headers.map(plain));
  const holds = (sign: string): boolean =>
    sign.startsWith("!") ? !present.has(sign.slice(1)) : sign.split("|").some((name) => present.has(name));
  return SIGNS.find(([, signs]) => signs.split(" ").every(holds))?.[0];
}

/** The XML attribute of each column that the desk reads. */
export function attributesOf(headers: string[], section: SectionName | undefined): (string | undefined)[] {
  return headers.map((header) => {
    const name = ATTRIBUTES.get(plain(header));
    return (name && section && RENAMED[section]?.[name]) || name;
  });
}

/** A value as the XML has it, whatever case a spreadsheet has left it in. */
export function attributeValue(name: string, cell = ""): string {
  return /^(accountId|assetCategory|levelOfDetail|direction|openCloseIndicator|.*[cC]urrency)$/.test(name)
    ? cell.toUpperCase()
    : cell;
}

/** `Buy/Sell`, `BuySell` and `buySell` are one column. */
function plain(header: string): string {
  return header.toLowerCase().replace(/[^a-z0-9]/g, "");
}
