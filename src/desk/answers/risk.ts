import { ToolError } from "../../tools/tool.ts";
import { averageTrueRange } from "../analysis/averages.ts";
import type { Book } from "../analysis/book.ts";
import { canBeProtected, protectionCoverage } from "../analysis/coverage.ts";
import type { Earnings } from "../analysis/earnings.ts";
import { findOpportunities, type Opportunities } from "../analysis/opportunities.ts";
import { type Proposal, propose } from "../analysis/proposals.ts";
import { REGIME_SCOPE, type Regime } from "../analysis/regime/regime.ts";
import { checkRules, type KnownStage, type RuleRow, type RuleStatus, STATUSES } from "../analysis/rules/rulebook.ts";
import { assessStress, type Stress } from "../analysis/stress.ts";
import { targetOf } from "../broker/contracts.ts";
import type { Desk } from "../daemon/desk.ts";
import { percent } from "../numbers.ts";
import type { JournalOrder } from "../orders/journal-order.ts";
import {
  current,
  isSound,
  type Observed,
  partial,
  type Quality,
  stale,
  unavailable,
  warningsAbout,
} from "../quality.ts";
import type { Input } from "../tools/inputs.ts";
import { type Answer, type Authority, authority } from "./answer.ts";
import { knownStage, observeEarnings, observeMarket, observeOrders, requiredBook } from "./observe.ts";

export interface StressAnswer extends Answer, Stress {
  regime: Regime["lifecycle"] & { scope: typeof REGIME_SCOPE };
  authority: Authority;
}

export async function stress(desk: Desk): Promise<StressAnswer> {
  const [book, { regime }] = await Promise.all([requiredBook(desk), observeMarket(desk)]);
  return {
    ...assessStress(book, regime, desk.policy),
    regime: { ...regime.lifecycle, scope: REGIME_SCOPE },
    authority: authority(book.account, book.quality.positions),
    warning_details: warningsAbout({ ...book.quality, regime: regimeQuality(regime, book.now) }),
  };
}

export interface Verdicts {
  counts: Record<RuleStatus, number>;
  rules: RuleRow[];
  regime: KnownStage | null;
  earnings: Record<string, Earnings>;
  input_health: Record<"account" | "positions" | "earnings" | "regime" | "tape", Quality>;
}

export async function rules(
  desk: Desk,
  { symbol }: Input<"rules">,
): Promise<Answer & Verdicts & { authority: Authority }> {
  const [book, { regime }] = await Promise.all([requiredBook(desk), observeMarket(desk)]);
  const verdicts = await verdictsOn(desk, book, regime);
  return {
    ...verdicts,
    rules: verdicts.rules.map((row) => ({
      ...row,
      offenders: row.offenders.filter((offender) => !symbol || offender.symbol === symbol),
    })),
    authority: authority(book.account, book.quality.positions),
    warning_details: warningsAbout(verdicts.input_health),
  };
}

export async function verdictsOn(desk: Desk, book: Book, regime: Regime): Promise<Verdicts> {
  const [earnings, stage] = await Promise.all([observeEarnings(desk, book), knownStage(desk)]);
  const rows = checkRules({ book, earnings, tape: regime.tape, limits: desk.policy.rules }, stage);
  const measured = regimeQuality(regime, book.now);
  return {
    counts: Object.fromEntries(
      STATUSES.map((status) => [status, rows.filter((row) => row.status === status).length]),
    ) as Verdicts["counts"],
    rules: rows,
    regime: stage,
    earnings: Object.fromEntries(earnings),
    input_health: {
      ...book.quality,
      earnings: earningsQuality(earnings, book),
      regime:
        measured.as_of === null && measured.reason && stage
          ? stale(current(measured.source, stage.as_of), measured.reason)
          : measured,
      tape: regime.tape.quality,
    },
  };
}

export function regimeQuality({ lifecycle: { readiness, reason } }: Regime, now: Date): Quality {
  if (readiness === "blocked") return unavailable("regime", { code: "regime_blocked", message: reason }).quality;
  const quality = current("regime", now.toISOString());
  return readiness === "ready"
    ? quality
    : partial(quality, { code: "regime_degraded", message: "One of the regime's inputs is missing or old." });
}

function earningsQuality(earnings: Map<string, Earnings>, book: Book): Quality {
  const unknown = [...earnings].filter(([, { status }]) => status === "unknown").map(([symbol]) => symbol);
  if (!isSound(book.quality.positions)) return book.quality.positions;
  const quality = current("earnings", book.now.toISOString());
  const message = `No earnings date is known for ${unknown.join(", ")}. The owner can give one with \`canary earnings set\`.`;
  return unknown.length === 0 ? quality : partial(quality, { code: "earnings_unknown", message });
}

export async function proposals(
  desk: Desk,
  { refresh, show }: Input<"proposals">,
): Promise<Answer & { proposals: Proposal[]; authority: Authority }> {
  requireFeature(desk, "proposals");
  if (refresh) await desk.orders.look();
  const [book, orders] = await Promise.all([requiredBook(desk, refresh), observeOrders(desk)]);
  const rows = await proposalsFor(desk, book, orders);
  if (show) await recordShowing(desk, book, "proposals", rows);
  return {
    proposals: rows,
    authority: authority(book.account, book.quality.positions),
    warning_details: warningsAbout({ positions: book.quality.positions, orders: orders.quality }),
  };
}

/** A 14-day average hardly moves within a day, and a long list of holdings must not use up the pacing limit. */
const ATR_READS = { reuseMinutes: 6 * 60, reserve: 30 };

export async function proposalsFor(desk: Desk, book: Book, orders: Observed<JournalOrder[]>): Promise<Proposal[]> {
  const coverage = protectionCoverage(book, orders, desk.policy.features.option_trails);
  const isCovered = (conId: number): boolean =>
    coverage.some(({ con_id, state }) => con_id === conId && state === "covered");
  const atrPercent = await Promise.all(
    book.positions
      .filter((position) => canBeProtected(position, false) && !isCovered(position.con_id))
      .map(async (stock) => {
        const { value, quality } = await desk.history.read(targetOf(stock), 365, ATR_READS);
        const bars = (isSound(quality) && value) || [];
        // Against the bars' own close: London's bars are in pence, and its marks in pounds.
        return [stock.con_id, percent(averageTrueRange(bars), bars.at(-1)?.close ?? null)] as const;
      }),
  );
  return propose({ book, coverage, atrPercent: new Map(atrPercent), policy: desk.policy });
}

export async function opportunities(
  desk: Desk,
  { refresh, show }: Input<"opportunities">,
): Promise<Answer & Opportunities & { authority: Authority }> {
  requireFeature(desk, "opportunities");
  const book = await requiredBook(desk, refresh);
  const found = findOpportunities(book, desk.policy.opportunities);
  if (show) await recordShowing(desk, book, "opportunities", found.opportunities);
  return {
    ...found,
    authority: authority(book.account, book.quality.positions),
    warning_details: warningsAbout({ positions: book.quality.positions }),
  };
}

function requireFeature({ policy }: Desk, feature: "proposals" | "opportunities"): void {
  if (!policy.features[feature]) throw new ToolError("feature_off", `The owner has switched off features.${feature}.`);
}

async function recordShowing({ database }: Desk, { account, now }: Book, tool: string, rows: object[]): Promise<void> {
  const showing = { at: now.toISOString(), account: account?.scope.account ?? null, tool, shown: JSON.stringify(rows) };
  await database.write(({ db }) => db.insertInto("showings").values(showing).execute());
}
