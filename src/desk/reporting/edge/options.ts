import type { IsoDate } from "../../../calendar/dates.ts";
import { groupBy } from "../../collections.ts";
import { type Maybe, product, sum } from "../../numbers.ts";
import { isCovered, type Span } from "../extents.ts";
import type { ContractRow } from "../sections.ts";
import type { AccountRecord } from "../statement-store.ts";
import { standing } from "./changes.ts";

/** The broker's own figures for one option, in the base currency. */
export interface OptionResult {
  id: string;
  label: string | null;
  realized_pnl: Maybe;
  open_quantity: Maybe;
  open_pnl: Maybe;
  activity: { date: IsoDate | null; what: string | null; quantity: Maybe; price: Maybe }[];
}

/** Realized P&L covers the window and open P&L a position's whole life, so the two are never added. */
export interface OptionResults {
  realized_pnl: Maybe;
  open_pnl: Maybe;
  open_as_of: IsoDate | null;
  contracts: OptionResult[];
}

export function optionResults({ ledger, extents }: AccountRecord, window: Span): OptionResults {
  const isOption = ({ asset }: ContractRow): boolean => asset === "OPT" || asset === "FOP";
  const inWindow = (row: ContractRow): boolean => isOption(row) && (row.date ?? window.from) >= window.from;
  const latestList = extents.findLast(({ sections }) => sections.OpenPositions.state !== "absent");
  const listDate =
    latestList?.sections.OpenPositions.state === "present" ? ledger.OpenPositions.at(-1)?.date : undefined;
  const open = ledger.OpenPositions.filter((row) => isOption(row) && row.date === listDate);
  const trades = standing(ledger.Trades).filter(inWindow);
  const endings = ledger.OptionEAE.filter(inWindow);
  // A row with no asset class may be an option's.
  const hasAllTrades =
    isCovered(extents, "Trades", window) &&
    ledger.Trades.every(({ asset, date }) => asset !== null || (date ?? window.from) < window.from);
  const hasAllOpen = latestList && ledger.OpenPositions.every(({ asset, date }) => asset !== null || date !== listDate);
  const realized = (rows: typeof trades): Maybe =>
    hasAllTrades ? sum(rows.map(({ realized_pnl, fx }) => product(realized_pnl, fx))) : null;
  const unrealized = (rows: typeof open): Maybe =>
    hasAllOpen ? sum(rows.map(({ unrealized_pnl, fx }) => product(unrealized_pnl, fx))) : null;

  const contracts = [...groupBy<ContractRow, Maybe>([...trades, ...open], ({ con_id }) => con_id)].map(
    ([conId, [first]]): OptionResult => {
      const own = <Row extends ContractRow>(rows: Row[]): Row[] => rows.filter(({ con_id }) => con_id === conId);
      return {
        id: String(conId),
        label: first.description ?? first.symbol,
        realized_pnl: realized(own(trades)),
        open_quantity: hasAllOpen ? sum(own(open).map(({ quantity }) => quantity)) : null,
        open_pnl: unrealized(own(open)),
        activity: [
          ...own(trades).map(({ date, quantity, price }) => ({ date, what: "Trade", quantity, price })),
          ...own(endings).map(({ date, type, quantity }) => ({ date, what: type, quantity, price: null })),
        ],
      };
    },
  );
  const size = ({ realized_pnl, open_pnl }: OptionResult): number =>
    Math.max(Math.abs(realized_pnl ?? 0), Math.abs(open_pnl ?? 0));
  return {
    realized_pnl: realized(trades),
    open_pnl: unrealized(open),
    open_as_of: listDate ?? latestList?.to ?? null,
    contracts: contracts.sort((a, b) => size(b) - size(a)),
  };
}
