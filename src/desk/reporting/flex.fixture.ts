import { SECTIONS } from "./sections.ts";

export function trade(tradeDate, quantity, tradePrice, rest = {}) {
  const contract = { conid: 1, symbol: "ABC", assetCategory: "STK", currency: "USD", fxRateToBase: 1, multiplier: 1 };
  return {
    ...contract,
    tradeDate,
    quantity,
    tradePrice,
    ibCommission: 0,
    ibCommissionCurrency: "USD",
    taxes: 0,
    fifoPnlRealized: 0,
    ...rest,
  };
}

/** A statement with every section. One given as `null` is left out. */
export function flexXml(given = {}, { from = "20260101", to = "20260630", account = "U1" } = {}) {
  const attributes = (row) =>
    Object.entries(row)
      .flatMap(([name, value]) => (value === undefined ? [] : `${name}="${value}"`))
      .join(" ");
  const sections = Object.entries(SECTIONS)
    .filter(([name]) => given[name] !== null)
    .map(
      ([name, { tag }]) =>
        `<${name}>${(given[name] ?? []).map((row) => `<${tag} ${attributes(row)}/>`).join("\n")}</${name}>`,
    );
  const statement = `<FlexStatement accountId="${account}" fromDate="${from}" toDate="${to}">${sections.join("\n")}</FlexStatement>`;
  return `<FlexQueryResponse><FlexStatements count="1">${statement}</FlexStatements></FlexQueryResponse>`;
}
