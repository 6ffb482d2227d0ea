import { unique } from "../../collections.ts";
import { type Maybe, rounded, sum } from "../../numbers.ts";
import { isSound, minutesSince } from "../../quality.ts";
import type { Book } from "../book.ts";
import type { Stage } from "../regime/regime.ts";
import { catalystCoverage, earningsSizeFreeze, overwriteEarnings } from "./earnings-rules.ts";
import { assignmentRisk, hedgeIntegrity, scenarioLoss, unlimitedLoss } from "./loss-rules.ts";
import { exitDiscipline, expiryRunway } from "./option-rules.ts";
import type { Offender, Posture, Rule, RuleInputs } from "./rule.ts";
import { cashSellOnly, extrinsicBudget, fxExposure, optionLinePremium, singleNameExposure } from "./size-rules.ts";
import { greenDayAction, redOnGreen, winnerTrim } from "./tape-rules.ts";

export const STATUSES = ["act", "watch", "unknown", "info", "not_evaluated", "pass"] as const;
export type RuleStatus = (typeof STATUSES)[number];

export interface RuleRow extends Pick<Rule, "number" | "id" | "title" | "unit"> {
  status: RuleStatus;
  observed: Maybe;
  threshold: object | number;
  evidence: string;
  offenders: Offender[];
  missing: string[];
  impact_base: Maybe;
  /** The regime whose thresholds gave this verdict, for the rules that have several. */
  posture: Posture | null;
}

/** The last stage that could be measured. */
export interface KnownStage {
  stage: Exclude<Stage, "data_quality">;
  as_of: string;
}

const RULES = [
  singleNameExposure,
  optionLinePremium,
  cashSellOnly,
  extrinsicBudget,
  expiryRunway,
  catalystCoverage,
  overwriteEarnings,
  earningsSizeFreeze,
  redOnGreen,
  winnerTrim,
  hedgeIntegrity,
  exitDiscipline,
  fxExposure,
  scenarioLoss,
  unlimitedLoss,
  assignmentRisk,
];

const POSTURES: Record<KnownStage["stage"], Posture> = {
  quiet: "calm",
  opportunity: "calm",
  stabilization: "warning",
  early_warning: "warning",
  confirmed_stress: "confirmed",
  panic: "confirmed",
};

export const MEASURED_STAGES = Object.keys(POSTURES) as KnownStage["stage"][];

/** Longer than a long weekend, a stage says nothing about today. */
const STAGE_FORGOTTEN_MINUTES = 4 * 1440;

type Inputs = Omit<RuleInputs, "posture">;

/** Every rule, the most pressing first. */
export function checkRules(inputs: Inputs, known: KnownStage | null): RuleRow[] {
  const rows = RULES.map((rule) =>
    rule.dependsOnRegime ? underRegime(rule, inputs, known) : verdict(rule, inputs, "calm"),
  );
  return [...rows, verdict(greenDayAction(rows), inputs, "calm")].sort(
    (a, b) => rank(a) - rank(b) || (b.impact_base ?? 0) - (a.impact_base ?? 0) || a.number - b.number,
  );
}

function underRegime(rule: Rule, inputs: Inputs, known: KnownStage | null): RuleRow {
  const age = minutesSince(known?.as_of ?? null, inputs.book.now);
  const calm = verdict(rule, inputs, "calm");
  if (known && age <= STAGE_FORGOTTEN_MINUTES) {
    const own = verdict(rule, inputs, POSTURES[known.stage]);
    return age > inputs.limits.stage_fresh_minutes && rank(calm) < rank(own) ? calm : own;
  }
  // With no stage, only what holds in every regime can be said.
  const all = [calm, verdict(rule, inputs, "warning"), verdict(rule, inputs, "confirmed")].sort(
    (a, b) => rank(b) - rank(a),
  );
  const [mildest = calm] = all;
  if (mildest.offenders.length > 0 || all.every(({ status }) => status === mildest.status)) return mildest;
  const missing = [...mildest.missing, "the market regime"];
  return { ...mildest, status: "unknown", missing, evidence: evidenceFor([], missing, rule), posture: null };
}

/** Part of the data can prove a breach. Only all of it, and current, can prove a pass. */
function verdict(rule: Rule, inputs: Inputs, posture: Posture): RuleRow {
  const { observed, threshold, findings, skipped } = rule.read({ ...inputs, posture });
  const present = findings.filter((finding) => finding !== null);
  const offenders = present
    .filter((finding) => "level" in finding)
    .sort(
      (a, b) => STATUSES.indexOf(a.level) - STATUSES.indexOf(b.level) || (b.impact_base ?? 0) - (a.impact_base ?? 0),
    );
  const missing = unique([
    ...blindSpots(inputs.book),
    ...present.flatMap((finding) => ("missing" in finding ? finding.missing : [])),
  ]);
  const { number, id, title, unit } = rule;
  const status = offenders[0]?.level ?? (missing.length > 0 ? "unknown" : skipped ? "not_evaluated" : "pass");
  return {
    number,
    id,
    title,
    status,
    // A total of the parts that could be seen would pass for the whole.
    observed: status === "unknown" ? null : observed,
    unit,
    threshold,
    evidence: skipped && missing.length === 0 ? skipped : evidenceFor(offenders, missing, rule),
    offenders,
    missing,
    impact_base: offenders.length === 0 ? null : sum(offenders.map(({ impact_base }) => impact_base)),
    posture: rule.dependsOnRegime ? posture : null,
  };
}

function blindSpots({ quality, nlv }: Book): string[] {
  if (!isSound(quality.account)) return ["the account as it is now"];
  if (!isSound(quality.positions)) return ["all of the positions"];
  return nlv !== null && nlv > 0 ? [] : ["a net liquidation value above zero"];
}

/** Every name that offends is named. Contracts after the worst are told by their underlying. */
function evidenceFor(offenders: Offender[], missing: string[], { unit }: Rule): string {
  const named = offenders.filter(({ label, symbol }, index) => index === 0 || label === symbol);
  const figures = named.map(({ label, observed }, index) => {
    const words = index > 0 ? "" : observed === 1 ? unit.replace(/^(\w+)s /, "$1 ") : unit;
    const measure = unit.startsWith("%") ? words || "%" : words && ` ${words}`;
    return observed === null ? label : `${label}: ${rounded(observed, 1)}${measure}`;
  });
  const rest = unique(offenders.filter((offender) => !named.includes(offender)).map(({ symbol }) => symbol));
  const breach = named.length > 0 && `${figures.join("; ")}${rest.length > 0 ? `; more in ${rest.join(", ")}` : ""}.`;
  const gaps =
    missing.length > 0 && `Cannot see ${missing.slice(0, 3).join(", ")}${missing.length > 3 ? " and more" : ""}.`;
  return [breach, gaps].filter(Boolean).join(" ") || "Within its limits.";
}

function rank({ status }: RuleRow): number {
  return STATUSES.indexOf(status);
}
