import type { IsoDate } from "../../calendar/dates.ts";
import { nextBusinessDay, type Span, spansOf } from "./extents.ts";
import { needsOwner } from "./flex-service.ts";
import { isBackfilled, type Progress } from "./flex-sync.ts";
import { OPTIONAL_SECTIONS, SECTION_NAMES, type SectionName } from "./sections.ts";
import type { Extent, SectionState } from "./statement.ts";

export interface ReportingHealth {
  state: "configured" | "backfilling" | "current" | "action_required" | "unavailable";
  reason: string;
  coverage: Span[];
  /** As the latest statement has them. */
  sections: ({ name: SectionName; required: boolean } & SectionState)[];
}

const HOW_TO_START = "Set flex_token and flex_query with `canary config`, or run `canary reporting import FILE`.";

/** A day's statement comes overnight, so being one business day behind is as current as it gets. */
export function isBehind(lastDate: IsoDate, today: IsoDate): boolean {
  return nextBusinessDay(nextBusinessDay(lastDate)) < today;
}

/** `extents` are one account's, oldest first. There is no `progress` without Flex credentials. */
export function reportingHealth(extents: Extent[], progress: Progress | null, today: IsoDate): ReportingHealth {
  const latest = extents.at(-1);
  const sections = latest
    ? SECTION_NAMES.map((name) => ({ name, required: !OPTIONAL_SECTIONS.includes(name), ...latest.sections[name] }))
    : [];
  const lacking = sections.filter(
    ({ required, state, missing_fields }) => required && (state === "absent" || missing_fields.length > 0),
  );
  const failure = progress?.failure;
  const isOld = latest !== undefined && isBehind(latest.to, today);
  const ladder: [unknown, ReportingHealth["state"], string][] = [
    [failure && needsOwner(failure.code), "action_required", failure?.message ?? ""],
    [
      lacking.length > 0,
      "action_required",
      `Add to the Flex query what it lacks in ${lacking.map(({ name }) => name).join(", ")}.`,
    ],
    [failure && (!latest || isOld), "unavailable", failure?.message ?? ""],
    [!latest && !progress, "unavailable", `There are no statements. ${HOW_TO_START}`],
    [!latest && progress?.fetched, "action_required", "The Flex query does not cover this account."],
    [!latest, "configured", "The first statement has not arrived yet."],
    [progress && (isOld || !isBackfilled(progress, today)), "backfilling", "Statements are still being fetched."],
    [isOld, "action_required", `The statements end on ${latest?.to}. ${HOW_TO_START}`],
  ];
  const [, state, reason] = ladder.find(([applies]) => applies) ?? [
    true,
    "current",
    `The statements reach ${latest?.to}.`,
  ];
  return { state, reason, coverage: spansOf(extents), sections };
}
