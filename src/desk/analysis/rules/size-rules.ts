import { largest, magnitude, percent, product, sum } from "../../numbers.ts";
import { ofNlv, provenExposure, units } from "../book.ts";
import { gap, hasMaterialGap, isHedge, longOptions, OF_NLV, offence, type Rule, tier } from "./rule.ts";

export const singleNameExposure: Rule = {
  number: 1,
  id: "single_name_exposure",
  title: "No one name dominates the account",
  unit: OF_NLV,
  read(inputs) {
    const { book, limits } = inputs;
    const findings = book.names.flatMap((name) => {
      const exposure = provenExposure(name);
      const share = ofNlv(exposure, book);
      return [
        share === null ? null : offence(name, tier(share, limits.single_name_exposure), share, exposure),
        hasMaterialGap(name, inputs) ? gap(`the exposure of ${name.symbol}`) : null,
      ];
    });
    const observed = largest(book.names.map((name) => ofNlv(provenExposure(name), book)));
    return { observed, threshold: limits.single_name_exposure, findings };
  },
};

export const optionLinePremium: Rule = {
  number: 2,
  id: "option_line_premium",
  title: "No one long option holds too much premium",
  unit: OF_NLV,
  read({ book, limits }) {
    const findings = longOptions(book).map((option) => {
      const share = ofNlv(option.value_base, book);
      if (share === null) return gap(`the value of ${option.label}`);
      const bounds = isHedge(option, limits) ? limits.hedge_line_premium : limits.option_line_premium;
      return offence(option, tier(share, bounds), share, option.value_base);
    });
    const observed = largest(longOptions(book).map(({ value_base }) => ofNlv(value_base, book)));
    return { observed, threshold: { ...limits.option_line_premium, hedge: limits.hedge_line_premium }, findings };
  },
};

export const cashSellOnly: Rule = {
  number: 3,
  id: "cash_sell_only",
  title: "Below the cash floor, only sell",
  unit: OF_NLV,
  dependsOnRegime: true,
  read({ book, limits, posture }) {
    const cash = book.account?.totals.total_cash ?? null;
    const observed = ofNlv(cash, book);
    const floor = limits.cash_floor[posture];
    if (observed === null) return { observed, threshold: { act_below: floor }, findings: [gap("the cash balance")] };
    const shortfall = product((floor - observed) / 100, book.nlv);
    const findings = [offence("Cash", observed < floor ? "act" : null, observed, shortfall)];
    return { observed, threshold: { act_below: floor }, findings };
  },
};

export const extrinsicBudget: Rule = {
  number: 4,
  id: "extrinsic_budget",
  title: "Time value in long options stays within budget",
  unit: OF_NLV,
  dependsOnRegime: true,
  read({ book, limits, posture }) {
    const threshold = limits.extrinsic_budget[posture];
    const lines = longOptions(book)
      .filter((option) => !isHedge(option, limits))
      .map((option) => ({ option, amount: product(option.time_value, units(option), option.fx_rate) }));
    const observed = ofNlv(sum(lines.flatMap(({ amount }) => amount ?? [])), book);
    const level = observed === null ? null : tier(observed, threshold);
    const findings = lines.map(({ option, amount }) =>
      amount === null ? gap(`the time value of ${option.label}`) : offence(option, level, ofNlv(amount, book), amount),
    );
    return { observed, threshold, findings };
  },
};

export const hedgeIntegrity: Rule = {
  number: 12,
  id: "hedge_integrity",
  title: "The hedge fits the long exposure",
  unit: "% of gross long exposure",
  dependsOnRegime: true,
  read(inputs) {
    const { book, limits, posture } = inputs;
    const { low, high } = limits.hedge_band[posture];
    const threshold = { low, high, act_above: high * limits.overhedge_multiple };
    // A ratio can move either way, so a gap proves nothing here, not even a breach.
    const gaps = book.names.filter((name) => hasMaterialGap(name, inputs));
    if (gaps.length > 0 || !book.account?.hasAllHoldings) {
      return { observed: null, threshold, findings: gaps.map(({ symbol }) => gap(`the exposure of ${symbol}`)) };
    }
    const measured = (hedges: boolean, legs = book.positions): number =>
      sum(legs.filter((leg) => isHedge(leg, limits) === hedges).flatMap(({ exposure_base }) => exposure_base ?? []));
    const long = sum(book.names.map(({ positions }) => Math.max(0, measured(false, positions))));
    const observed = percent(Math.abs(measured(true)), long);
    if (observed === null) return { observed, threshold, findings: [], skipped: "Nothing long is held." };
    const outsideBy = Math.max(low - observed, observed - high);
    const level = observed > threshold.act_above ? "act" : outsideBy > 0 ? "watch" : null;
    return { observed, threshold, findings: [offence("Hedge", level, observed, (outsideBy / 100) * long)] };
  },
};

export const fxExposure: Rule = {
  number: 14,
  id: "fx_exposure",
  title: "Foreign currency is a position too",
  unit: OF_NLV,
  read({ book, limits }) {
    const ledger = book.account?.currencies ?? [];
    const foreign = ledger.filter(({ currency }) => currency !== book.account?.base_currency);
    const amounts = foreign.map((row) => magnitude(product(row.net_liquidation, row.exchange_rate)));
    const total = sum(amounts.filter((amount) => amount !== null));
    const observed = ledger.length === 0 ? null : ofNlv(total, book);
    const isUnlisted = book.positions.some(({ currency }) => !ledger.some((row) => row.currency === currency));
    const findings = [
      observed === null ? null : offence("Foreign currency", tier(observed, limits.fx_exposure), observed, total),
      observed === null || isUnlisted || amounts.includes(null) ? gap("the balance in each currency") : null,
    ];
    return { observed, threshold: limits.fx_exposure, findings };
  },
};
