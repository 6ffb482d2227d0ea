import { daysBetween, type IsoDate } from "../../../calendar/dates.ts";
import type { Point } from "../../analysis/regime/series.ts";
import { type Maybe, magnitude, percent, product, sum, tidy } from "../../numbers.ts";
import { isCovered } from "../extents.ts";
import type { Execution } from "../sections.ts";
import type { AccountRecord } from "../statement-store.ts";
import type { Change } from "./changes.ts";
import type { Rates } from "./rates.ts";

export type Exclusion =
  | "unsupported_asset"
  | "query_field_missing"
  | "position_path_unbalanced"
  | "corporate_action"
  | "market_data_unavailable"
  | "missing_horizon"
  | "intervening_change"
  | "missing_fx";

/** A change set against having done nothing. Money is in the base currency. */
export interface Scored extends Pick<Change, "id" | "date" | "action" | "quantity" | "vwap"> {
  symbol: string | null;
  horizon_sessions: number;
  excluded: Exclusion | null;
  horizon_date: IsoDate | null;
  horizon_close: Maybe;
  notional: Maybe;
  costs: Maybe;
  impact: Maybe;
  impact_pct: Maybe;
}

export interface Evidence {
  record: AccountRecord;
  rates: Rates;
  /** Daily closes by contract id, oldest first. */
  closes: ReadonlyMap<number, Point[]>;
}

/** The broker's closes are adjusted for later splits. A price this many times off its own day's close shows one. */
const SPLIT_RATIO = 1.4;
const MAX_CLOSE_GAP_DAYS = 5;

export function score(change: Change, horizon: number, { record, rates, closes }: Evidence): Scored {
  const { id, date, action, quantity, vwap, executions, share, next_touch } = change;
  const [{ con_id, symbol, asset, currency, multiplier, fx }] = executions;
  const series = closes.get(con_id ?? 0) ?? [];
  const index = series.findLastIndex((point) => point.date <= date);
  const [sameDay, later] = [series[index], series[index + horizon]];
  const units = product(quantity, multiplier);
  const costs = product(sum(executions.map((execution) => costOf(execution, date, rates))), share);
  const notional = magnitude(product(units, vwap, fx ?? rates.on(currency, date)));
  const gain = later && vwap !== null ? product(units, later.value - vwap, rates.on(currency, later.date)) : null;
  const impact = sum([gain, product(costs, -1)]);

  const lacksFields =
    !date ||
    con_id === null ||
    units === null ||
    vwap === null ||
    executions.some((row) => [row.commission, row.taxes, row.currency].includes(null));
  const ratio = sameDay && vwap ? sameDay.value / vwap : 1;
  const checks: [Exclusion, boolean][] = [
    ["unsupported_asset", asset !== null && asset !== "STK"],
    [
      "query_field_missing",
      asset === null || lacksFields || !isCovered(record.extents, "CorporateActions", { from: date, to: date }),
    ],
    [
      "corporate_action",
      record.ledger.CorporateActions.some((row) => row.con_id === con_id && (row.date ?? date) >= date),
    ],
    ["position_path_unbalanced", action === null],
    ["market_data_unavailable", !sameDay || daysBetween(sameDay.date, date) > MAX_CLOSE_GAP_DAYS],
    ["corporate_action", Math.max(ratio, 1 / ratio) > SPLIT_RATIO],
    ["intervening_change", next_touch !== null && next_touch <= (later?.date ?? series.at(-1)?.date ?? "")],
    // Past the statements, a trade that came between would go unseen.
    ["missing_horizon", !later || !isCovered(record.extents, "Trades", { from: date, to: later.date })],
    ["missing_fx", impact === null || notional === null],
  ];
  const excluded = checks.find(([, applies]) => applies)?.[0] ?? null;
  const row = { id, symbol, date, action, quantity, vwap, horizon_sessions: horizon, excluded, notional, costs };
  if (excluded || !later || impact === null)
    return { ...row, horizon_date: null, horizon_close: null, impact: null, impact_pct: null };
  return {
    ...row,
    horizon_date: later.date,
    horizon_close: later.value,
    impact: tidy(impact),
    impact_pct: percent(impact, notional),
  };
}

function costOf(
  { commission, commission_currency, taxes, currency, fx }: Execution,
  date: IsoDate,
  rates: Rates,
): Maybe {
  const tradeRate = fx ?? rates.on(currency, date);
  const commissionRate = commission_currency === currency ? tradeRate : rates.on(commission_currency, date);
  return product(sum([commission === 0 ? 0 : product(commission, commissionRate), product(taxes, tradeRate)]), -1);
}
