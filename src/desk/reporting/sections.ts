import type { IsoDate } from "../../calendar/dates.ts";
import { type Maybe, product } from "../numbers.ts";
import { type Attributes, flexDate, flexNumber, flexRate, flexText, flexTime } from "./flex-values.ts";

/** Something that happened to one contract, or was true of it, on one date. */
export interface ContractRow {
  date: IsoDate | null;
  con_id: Maybe;
  symbol: string | null;
  description: string | null;
  asset: string | null;
  currency: string | null;
  multiplier: Maybe;
  /** Signed. */
  quantity: Maybe;
  /** Units of the base currency for one of `currency`, on that date. */
  fx: Maybe;
}

export interface Execution extends ContractRow {
  time: string | null;
  price: Maybe;
  /** Costs are negative. */
  commission: Maybe;
  commission_currency: string | null;
  taxes: Maybe;
  realized_pnl: Maybe;
  open_close: string | null;
  is_cancellation: boolean;
}

/** The broker can book a thing days after it happened, and a query can include either date. `date` prefers the booking. */
interface Booked {
  booked_on: IsoDate | null;
  happened_on: IsoDate | null;
}

/** What the desk keeps of each section. Money is in the row's currency, and equity in the base currency. */
export interface Rows {
  Trades: Execution;
  OpenPositions: ContractRow & { value: Maybe; unrealized_pnl: Maybe };
  OptionEAE: ContractRow & { type: string | null };
  CorporateActions: ContractRow & Booked;
  Transfers: ContractRow & Booked & { amount: Maybe };
  CashTransactions: Booked & {
    date: IsoDate | null;
    type: string | null;
    currency: string | null;
    amount: Maybe;
    fx: Maybe;
  };
  EquitySummaryInBase: { date: IsoDate | null; currency: string | null; total: Maybe };
  ConversionRates: { date: IsoDate | null; currency: string | null; base: string | null; fx: Maybe };
  SecuritiesInfo: ContractRow;
}

export type SectionName = keyof Rows;
export type Ledger = { [Name in SectionName]: Rows[Name][] };

interface Section<Row> {
  tag: string;
  /** Attributes that the query must include. `a|b` is either. */
  needs: string;
  /** The levels of detail that are read, best first. A section can repeat the same facts at several. */
  levels?: string[];
  read(row: Attributes): Row;
  /** What makes two rows the same fact. The broker's ids would not do: a query can leave them out. */
  identity: (keyof Row)[];
}

export const SECTIONS: { [Name in SectionName]: Section<Rows[Name]> } = {
  Trades: {
    tag: "Trade",
    needs:
      "conid symbol assetCategory currency fxRateToBase multiplier tradeDate|dateTime quantity tradePrice ibCommission ibCommissionCurrency taxes fifoPnlRealized",
    levels: ["EXECUTION"],
    read: (row) => ({
      ...contractRow(row, flexText(row.tradeDate) ?? row.dateTime, row.quantity),
      time: flexTime(row.dateTime) ?? flexTime(row.tradeTime),
      price: flexNumber(row.tradePrice),
      commission: flexNumber(row.ibCommission),
      commission_currency: flexText(row.ibCommissionCurrency),
      taxes: flexNumber(row.taxes),
      realized_pnl: flexNumber(row.fifoPnlRealized),
      open_close: flexText(row.openCloseIndicator),
      is_cancellation: row.transactionType === "TradeCancel" || /\(Ca\.\)/.test(row.buySell ?? ""),
    }),
    identity: ["date", "con_id", "quantity", "price", "is_cancellation"],
  },
  OpenPositions: {
    tag: "OpenPosition",
    needs: "conid assetCategory currency fxRateToBase reportDate position positionValue fifoPnlUnrealized",
    levels: ["SUMMARY"],
    read: (row) => ({
      ...contractRow(row, row.reportDate, row.position),
      value: flexNumber(row.positionValue),
      unrealized_pnl: flexNumber(row.fifoPnlUnrealized),
    }),
    identity: ["date", "con_id"],
  },
  OptionEAE: {
    tag: "OptionEAE",
    needs: "conid date transactionType quantity",
    read: (row) => ({ ...contractRow(row, row.date, row.quantity), type: flexText(row.transactionType) }),
    identity: ["date", "con_id", "type", "quantity"],
  },
  CorporateActions: {
    tag: "CorporateAction",
    needs: "conid reportDate|dateTime quantity",
    levels: ["DETAIL", "SUMMARY"],
    read: (row) => ({ ...contractRow(row, undefined, row.quantity), ...booked(row.reportDate, row.dateTime) }),
    identity: ["booked_on", "happened_on", "con_id", "quantity"],
  },
  Transfers: {
    tag: "Transfer",
    needs: "conid currency fxRateToBase reportDate|date direction quantity positionAmount cashTransfer",
    levels: ["TRANSFER", "DETAIL"],
    read(row) {
      const directed = (amount: Maybe): Maybe =>
        product(amount === null ? null : Math.abs(amount), { IN: 1, OUT: -1 }[row.direction ?? ""] ?? null);
      const contract = contractRow(row, undefined, row.quantity);
      const isCash = contract.asset === "CASH" || contract.quantity === 0;
      const amount = directed(flexNumber(isCash ? row.cashTransfer : row.positionAmount));
      return { ...contract, ...booked(row.reportDate, row.date), quantity: directed(contract.quantity), amount };
    },
    identity: ["booked_on", "happened_on", "con_id", "quantity", "currency"],
  },
  CashTransactions: {
    tag: "CashTransaction",
    needs: "type currency fxRateToBase reportDate|dateTime amount",
    levels: ["DETAIL", "SUMMARY"],
    read: (row) => ({
      ...booked(row.reportDate, row.dateTime),
      type: flexText(row.type),
      currency: flexText(row.currency),
      amount: flexNumber(row.amount),
      fx: flexRate(row.fxRateToBase),
    }),
    identity: ["booked_on", "happened_on", "type", "currency", "amount"],
  },
  EquitySummaryInBase: {
    tag: "EquitySummaryByReportDateInBase",
    needs: "reportDate total",
    read: (row) => ({ date: flexDate(row.reportDate), currency: flexText(row.currency), total: flexNumber(row.total) }),
    identity: ["date"],
  },
  ConversionRates: {
    tag: "ConversionRate",
    needs: "reportDate fromCurrency toCurrency rate",
    read: (row) => ({
      date: flexDate(row.reportDate),
      currency: flexText(row.fromCurrency),
      base: flexText(row.toCurrency),
      fx: flexRate(row.rate),
    }),
    identity: ["date", "currency"],
  },
  SecuritiesInfo: {
    tag: "SecurityInfo",
    needs: "conid symbol assetCategory",
    read: (row) => contractRow(row, undefined, undefined),
    identity: ["con_id"],
  },
};

export const SECTION_NAMES = Object.keys(SECTIONS) as SectionName[];
export const OPTIONAL_SECTIONS: SectionName[] = ["ConversionRates"];

function booked(booking: string | undefined, event: string | undefined): Booked & { date: IsoDate | null } {
  const [booked_on, happened_on] = [flexDate(booking), flexDate(event)];
  return { date: booked_on ?? happened_on, booked_on, happened_on };
}

function contractRow(row: Attributes, date: string | undefined, quantity: string | undefined): ContractRow {
  return {
    date: flexDate(date),
    con_id: flexNumber(row.conid),
    symbol: flexText(row.symbol),
    description: flexText(row.description)?.slice(0, 80) ?? null,
    asset: flexText(row.assetCategory),
    currency: flexText(row.currency),
    multiplier: flexRate(row.multiplier),
    quantity: flexNumber(quantity),
    fx: flexRate(row.fxRateToBase),
  };
}
