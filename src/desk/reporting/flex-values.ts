import { z } from "zod";
import { type IsoDate, parseDate } from "../../calendar/dates.ts";
import { ToolError } from "../../tools/tool.ts";
import type { Maybe } from "../numbers.ts";

/** The attributes of one row. A query may leave any of them out. */
export type Attributes = Record<string, string | undefined>;

/** An element of a statement. Each child is a list of nodes, and its attributes are under `$`. */
export type Node = { $?: Attributes } & { [tag: string]: Node[] | undefined };

const BLANK = /^(|-|--|N\/A|MULTI)$/;
const isoDate = z.iso.date();

export function invalidStatement(problem: string): ToolError {
  return new ToolError("statement_invalid", `${problem} Nothing was imported.`);
}

export function flexText(sent = ""): string | null {
  return BLANK.test(sent) ? null : sent;
}

export function flexNumber(sent = ""): Maybe {
  if (BLANK.test(sent)) return null;
  const value = /^-?(\d*\.)?\d+(E[-+]?\d+)?$/i.test(sent) ? Number(sent) : Number.NaN;
  if (Number.isFinite(value)) return value;
  throw invalidStatement(`${quoted(sent)} is not a number as Flex writes one.`);
}

/** Flex sends −1 for a rate that it does not have. */
export function flexRate(sent?: string): Maybe {
  const rate = flexNumber(sent);
  return rate !== null && rate > 0 ? rate : null;
}

/** The owner chooses the date format and what separates it from the time. All but the ambiguous ones are read. */
export function flexDate(sent = ""): IsoDate | null {
  if (BLANK.test(sent)) return null;
  if (/^\d\d?\//.test(sent)) {
    throw invalidStatement(
      `Dates such as ${quoted(sent)} could be day first or month first. Set the Flex query's date format to yyyyMMdd.`,
    );
  }
  const named = /^\d\d?-[a-z]{3}-(\d{4}(?!\d\d)|\d\d)/i.exec(sent.replace(/^(\d\d?) ([a-z]{3}) /i, "$1-$2-"));
  const date = named
    ? parseDate(named[0], named[1]?.length === 4 ? "d-LLL-yyyy" : "d-LLL-yy")
    : /^(\d{4})[-/]?(\d\d)[-/]?(\d\d)/.exec(sent)?.slice(1).join("-");
  if (date && isoDate.safeParse(date).success) return date;
  throw invalidStatement(`${quoted(sent)} is not a date. Set the Flex query's date format to yyyyMMdd.`);
}

/** HHMMSS, from a time or from a date and time. */
export function flexTime(sent = ""): string | null {
  return (
    /(?:^|[;, T]|^\d{8}|^\d{4}-\d\d-\d\d)(\d\d):?(\d\d):?(\d\d)(?: [A-Za-z/_]+)?$/.exec(sent)?.slice(1).join("") ?? null
  );
}

function quoted(text: string): string {
  return JSON.stringify(text.slice(0, 40));
}
