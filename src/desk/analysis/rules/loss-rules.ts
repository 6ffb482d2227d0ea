import { isIndex, isOption } from "../../broker/contracts.ts";
import { atMost, largest, type Maybe, magnitude, percent, product, sum } from "../../numbers.ts";
import { ofNlv, type Position, units } from "../book.ts";
import { FALL, hedgeLegs } from "../hedges.ts";
import { describeShock, pnlUnder, scenariosOf, unpriced, worstCases } from "../scenarios.ts";
import { isUnderlying, uncoveredUnits } from "../strategies/payoff.ts";
import { byUnderlying } from "../strategies/strategies.ts";
import { type Finding, type Gap, gap, OF_NLV, offence, type Rule, tier } from "./rule.ts";

export const hedgeIntegrity: Rule = {
  number: 12,
  id: "hedge_integrity",
  title: "The hedge fits the long exposure",
  unit: "% of the loss in a 10% fall",
  dependsOnRegime: true,
  read({ book, limits, posture }) {
    const { low, high } = limits.hedge_band[posture];
    const threshold = { low, high, act_above: high * limits.overhedge_multiple };
    // A ratio can move either way, so a gap proves nothing here, not even a breach.
    const gaps = pricingGaps(book.positions);
    if (gaps.length > 0 || !book.account?.hasAllHoldings) return { observed: null, threshold, findings: gaps };
    const hedges = hedgeLegs(book, limits.hedge_symbols);
    const others = book.names.map(({ positions }) => positions.filter((leg) => !hedges.includes(leg)));
    const loss = sum(others.map((legs) => Math.max(0, -(pnlUnder(FALL, legs) ?? 0))));
    const observed = percent(pnlUnder(FALL, hedges), loss);
    if (observed === null) return { observed, threshold, findings: [], skipped: "Nothing held loses in a fall." };
    const outsideBy = Math.max(low - observed, observed - high);
    const level = observed > threshold.act_above ? "act" : outsideBy > 0 ? "watch" : null;
    const label = hedges.length > 0 ? "Hedge" : "No hedge";
    return { observed, threshold, findings: [offence(label, level, observed, (outsideBy / 100) * loss)] };
  },
};

export const scenarioLoss: Rule = {
  number: 15,
  id: "scenario_loss",
  title: "No scenario loses too much",
  unit: OF_NLV,
  read({ book, limits: { scenario_loss: threshold } }) {
    const worst = worstCases(scenariosOf(book));
    const cases = (["any_move", "within_10"] as const).map((range) => {
      const loss = product(worst[range]?.pnl_base ?? null, -1);
      return { scenario: worst[range], loss, share: ofNlv(loss, book), bounds: threshold[range] };
    });
    const offences = cases.map(({ scenario, loss, share, bounds }) =>
      scenario && share !== null
        ? offence(`Loss at ${describeShock(scenario)}`, tier(share, bounds), share, loss)
        : null,
    );
    // They are one loss seen twice, so only the graver is listed.
    const graver = offences.find((found) => found?.level === "act") ?? offences.find(Boolean) ?? null;
    const findings = [graver, ...pricingGaps(book.positions)];
    return { observed: largest(cases.map(({ share }) => share)), threshold, findings };
  },
};

export const unlimitedLoss: Rule = {
  number: 16,
  id: "unlimited_loss",
  title: "No position can lose without limit",
  unit: "shares uncovered in a rise",
  read({ book }) {
    // The leg that is missing could be the cover.
    const held = book.account?.hasAllHoldings ? byUnderlying(book.positions) : [];
    const findings = held.map((legs): Finding => {
      const [{ symbol, spot, fx_rate }] = legs;
      const uncovered = uncoveredUnits(legs);
      if (uncovered === null) return gap(`the terms of what is held in ${symbol}`);
      const soldShort = uncoveredUnits(legs.filter(isUnderlying)) ?? 0;
      const level = uncovered === 0 ? null : uncovered > soldShort ? "act" : "watch";
      return offence({ symbol }, level, uncovered, product(uncovered, spot, fx_rate));
    });
    return { observed: largest(held.map(uncoveredUnits)), threshold: { watch_above: 0 }, findings };
  },
};

export const assignmentRisk: Rule = {
  number: 17,
  id: "assignment_risk",
  title: "No short option is about to be assigned",
  unit: "days to expiry",
  read({ book, limits: { assignment: threshold } }) {
    // An option on an index settles in cash.
    const shorts = book.positions.filter((leg) => isOption(leg) && leg.quantity < 0 && !isIndex(leg.symbol));
    const findings = shorts.map((option): Finding => {
      const { dte, spot, strike, intrinsic, time_value, label } = option;
      if (dte === null || spot === null || strike === null) return gap(`how far ${label} is from its strike`);
      const isPinned = dte <= threshold.act && atMost(percent(Math.abs(spot - strike), strike), threshold.near_pct);
      const isSpent = atMost(percent(time_value, strike), threshold.time_value_pct);
      const isLikely = intrinsic ? dte <= threshold.watch || isSpent : isPinned;
      if (!isLikely) return intrinsic && time_value === null ? gap(`the time value of ${label}`) : null;
      const shares = magnitude(units(option));
      const outcome = `${option.right === "P" ? "buys" : "sells"} ${shares} for ${whole(product(shares, strike))}`;
      const subject = { ...option, label: `${label} (${intrinsic ? "in" : "at"} the money; assignment ${outcome})` };
      const level = intrinsic && dte <= threshold.act ? "act" : "watch";
      return offence(subject, level, dte, product(shares, strike, option.fx_rate));
    });
    const days = shorts.flatMap(({ intrinsic, dte }) => (intrinsic && dte !== null ? dte : []));
    return { observed: days.length === 0 ? null : Math.min(...days), threshold, findings };
  },
};

function pricingGaps(positions: readonly Position[]): Gap[] {
  return unpriced(positions).map(({ label }) => gap(`what ${label} would be worth`));
}

function whole(amount: Maybe): string {
  return amount?.toLocaleString("en-US", { maximumFractionDigits: 0 }) ?? "an unknown sum";
}
