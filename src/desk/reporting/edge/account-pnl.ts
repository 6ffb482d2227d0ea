import { addDays, type IsoDate } from "../../../calendar/dates.ts";
import { difference, type Maybe, product, sum } from "../../numbers.ts";
import { isCovered, nextBusinessDay, type Span } from "../extents.ts";
import type { AccountRecord } from "../statement-store.ts";

export interface AccountPnl {
  /** The dates of the two equity figures, which can be closer together than the window. */
  from: IsoDate | null;
  to: IsoDate | null;
  starting_equity: Maybe;
  ending_equity: Maybe;
  external_flows: Maybe;
  pnl: Maybe;
  missing: string | null;
}

const EXTERNAL = /^Deposits ?[/&] ?Withdrawals$/i;

/** The change in equity that money paid in or taken out does not explain. */
export function accountPnl({ ledger, extents }: AccountRecord, window: Span): AccountPnl {
  const equity = ledger.EquitySummaryInBase.flatMap(({ date, total }) =>
    date && total !== null && date <= window.to ? { date, total } : [],
  );
  const start =
    equity.findLast(({ date }) => date < window.from && date >= addDays(window.from, -7)) ??
    equity.find(({ date }) => date >= window.from);
  const end = equity.at(-1);
  if (!start || !end || start === end) {
    return {
      from: null,
      to: null,
      starting_equity: null,
      ending_equity: null,
      external_flows: null,
      pnl: null,
      missing: "Equity on two dates, from EquitySummaryInBase.",
    };
  }
  const between = { from: addDays(start.date, 1), to: end.date };
  const flows = [
    ...ledger.CashTransactions.filter(({ type }) => type === null || EXTERNAL.test(type)).map((row) => ({
      ...row,
      amount: row.type ? row.amount : null,
    })),
    ...ledger.Transfers,
  ]
    .filter(({ date }) => date === null || (date >= between.from && date <= between.to))
    .map(({ date, amount, fx }) => (date === null ? null : product(amount, fx)));
  // A statement that starts on a Monday opens with Friday's equity.
  const reported = { from: nextBusinessDay(start.date), to: end.date };
  const isWhole = isCovered(extents, "CashTransactions", reported) && isCovered(extents, "Transfers", reported);
  const external = isWhole ? sum(flows) : null;
  return {
    from: start.date,
    to: end.date,
    starting_equity: start.total,
    ending_equity: end.total,
    external_flows: external,
    pnl: difference(end.total - start.total, external),
    missing: external === null ? "Whole CashTransactions and Transfers for every day between." : null,
  };
}
