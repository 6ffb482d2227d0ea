import { addDays, type IsoDate } from "../../calendar/dates.ts";
import { sessionOn } from "../../calendar/sessions.ts";
import type { SectionName } from "./sections.ts";
import type { Extent } from "./statement.ts";

export interface Span {
  from: IsoDate;
  to: IsoDate;
}

/** The stretches of time that statements cover without a break. Days with no session break nothing. */
export function spansOf(extents: readonly Span[]): Span[] {
  const spans: Span[] = [];
  for (const { from, to } of extents.toSorted((a, b) => a.from.localeCompare(b.from))) {
    const last = spans.at(-1);
    if (!last || from > nextBusinessDay(last.to)) spans.push({ from, to });
    else if (to > last.to) last.to = to;
  }
  return spans;
}

/** Whether that section was asked for on every day of the span. Only then does no row mean that nothing happened. */
export function isCovered(extents: readonly Extent[], section: SectionName, { from, to }: Span): boolean {
  const asked = extents.filter(({ sections }) => sections[section].state !== "absent");
  return from > to || spansOf(asked).some((span) => span.from <= from && span.to >= to);
}

export function nextBusinessDay(date: IsoDate): IsoDate {
  const next = addDays(date, 1);
  return ["closed", "holiday"].includes(sessionOn("us", next).state) ? nextBusinessDay(next) : next;
}
