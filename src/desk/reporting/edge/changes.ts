import { addDays, type IsoDate } from "../../../calendar/dates.ts";
import { groupBy, unique } from "../../collections.ts";
import { type Maybe, product, sum, tidy } from "../../numbers.ts";
import { isCovered } from "../extents.ts";
import type { ContractRow, Execution } from "../sections.ts";
import type { AccountRecord } from "../statement-store.ts";

export type Action = "entry" | "add" | "trim" | "exit";

/** One decision: a run of executions in one contract, one session and one direction. */
export interface Change {
  id: string;
  date: IsoDate;
  /** Missing where the position before it cannot be worked out. */
  action: Action | null;
  quantity: Maybe;
  vwap: Maybe;
  executions: [Execution, ...Execution[]];
  /** Its part of those executions and their costs. Less than all where a position flipped. */
  share: number;
  /** When the contract was next traded or transferred. */
  next_touch: IsoDate | null;
}

type Run = Change["executions"];

export function changesIn(record: AccountRecord): Change[] {
  const executions = standing(record.ledger.Trades).sort((a, b) =>
    `${a.date} ${a.time}`.localeCompare(`${b.date} ${b.time}`),
  );
  return [...groupBy(executions, ({ con_id, symbol }) => con_id ?? symbol).values()].flatMap((own) =>
    contractChanges(own, record),
  );
}

/** Executions less those that the broker cancelled, and the cancellations themselves. */
export function standing(trades: Execution[]): Execution[] {
  const left = trades.filter(({ is_cancellation }) => !is_cancellation);
  for (const { con_id, price, quantity, date } of trades.filter(({ is_cancellation }) => is_cancellation)) {
    const index = left.findLastIndex(
      (row) =>
        row.con_id === con_id &&
        row.price === price &&
        row.quantity === product(quantity, -1) &&
        (row.date ?? "") <= (date ?? ""),
    );
    if (index >= 0) left.splice(index, 1);
  }
  return left;
}

function contractChanges(executions: Run, record: AccountRecord): Change[] {
  const conId = executions[0].con_id;
  const own = (rows: ContractRow[]): ContractRow[] => rows.filter(({ con_id }) => con_id === conId);
  const transfers = own(record.ledger.Transfers);
  const heldBefore = positionPath(
    [...executions, ...transfers, ...own(record.ledger.CorporateActions)],
    own(record.ledger.OpenPositions),
    record,
  );
  const runs = runsOf(executions);
  return runs.flatMap((run, index): Change[] => {
    const date = run[0].date ?? "";
    const earlierToday = runs.slice(0, index).filter(([first]) => first.date === date);
    const quantity = quantityOf(run);
    const before = sum([heldBefore(date), quantityOf(earlierToday.flat())]);
    const touches = [runs[index + 1]?.[0].date, ...transfers.map((row) => row.date)].filter(
      (day) => day && day >= date,
    );
    const common = {
      date,
      vwap: product(sum(run.map((row) => product(row.quantity, row.price))), quantity ? 1 / quantity : null),
      executions: run,
      next_touch: touches.sort()[0] ?? null,
    };
    const id = `${conId}-${date}-${earlierToday.length + 1}`;
    const parts = before === null || !quantity ? [] : partsOf(tidy(before), quantity);
    if (!quantity || parts.length === 0 || !agreesWithBroker(parts, run))
      return [{ ...common, id, action: null, quantity, share: 1 }];
    return parts.map(([action, part]) => ({
      ...common,
      id: parts.length > 1 ? `${id}-${action}` : id,
      action,
      quantity: part,
      share: part / quantity,
    }));
  });
}

function runsOf(executions: Execution[]): Run[] {
  const runs: Run[] = [];
  for (const execution of executions) {
    const run = runs.at(-1);
    const continues =
      run?.[0].date === execution.date && Math.sign(run[0].quantity ?? 0) === Math.sign(execution.quantity ?? 0);
    if (continues) run.push(execution);
    else runs.push([execution]);
  }
  return runs;
}

/** A trade through zero is two decisions. */
function partsOf(before: number, quantity: number): [Action, number][] {
  const after = tidy(before + quantity);
  if (before === 0) return [["entry", quantity]];
  if (after === 0) return [["exit", quantity]];
  if (before * after > 0) return [[before * quantity > 0 ? "add" : "trim", quantity]];
  return [
    ["exit", -before],
    ["entry", after],
  ];
}

/** The broker marks each execution as opening, closing or both. */
function agreesWithBroker(parts: [Action, number][], run: Run): boolean {
  const marks: string[] = parts.map(([action]) => (action === "entry" || action === "add" ? "O" : "C"));
  return run.every(({ open_close }) => (open_close?.match(/[OC]/g) ?? []).every((mark) => marks.includes(mark)));
}

/**
 * The position at the start of a date, counted back from the next list of open positions.
 * It is unknown if a day between is not covered, or if the same count does not arrive at the list before.
 */
function positionPath(
  moves: ContractRow[],
  listed: ContractRow[],
  { extents, ledger }: AccountRecord,
): (date: IsoDate) => Maybe {
  const emptyLists = extents.filter(({ sections }) => sections.OpenPositions.state === "empty").map(({ to }) => to);
  const listDates = unique([...ledger.OpenPositions.flatMap(({ date }) => date ?? []), ...emptyLists]).sort();
  const listedOn = (day: IsoDate): Maybe => quantityOf(listed.filter(({ date }) => date === day));
  const countedBack = (from: IsoDate, to: IsoDate): Maybe => {
    if (!isCovered(extents, "Trades", { from, to })) return null;
    const moved = quantityOf(moves.filter(({ date }) => date === null || (date >= from && date <= to)));
    return sum([listedOn(to), product(moved, -1)]);
  };
  return (date) => {
    const next = listDates.find((day) => day >= date);
    const previous = listDates.findLast((day) => day < date);
    if (!next) return null;
    const discrepancy = previous
      ? sum([countedBack(addDays(previous, 1), next), product(listedOn(previous), -1)])
      : null;
    return discrepancy !== null && tidy(discrepancy) !== 0 ? null : countedBack(date, next);
  };
}

function quantityOf(rows: ContractRow[]): Maybe {
  return sum(rows.map(({ quantity }) => quantity));
}
