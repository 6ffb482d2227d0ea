import { largest, magnitude, product, sum } from "../../numbers.ts";
import { ofNlv, provenExposure, units } from "../book.ts";
import { hedgeLegs } from "../hedges.ts";
import { boughtOptions, gap, hasMaterialGap, longOptions, OF_NLV, offence, type Rule, tier } from "./rule.ts";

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
    const hedges = hedgeLegs(book, limits.hedge_symbols);
    const findings = longOptions(book).map((option) => {
      const share = ofNlv(option.value_base, book);
      if (share === null) return gap(`the value of ${option.label}`);
      const bounds = hedges.includes(option) ? limits.hedge_line_premium : limits.option_line_premium;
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
  read(inputs) {
    const { book, limits, posture } = inputs;
    const threshold = limits.extrinsic_budget[posture];
    const lines = boughtOptions(inputs).map((option) => ({
      option,
      amount: product(option.time_value, units(option), option.fx_rate),
    }));
    const observed = ofNlv(sum(lines.flatMap(({ amount }) => amount ?? [])), book);
    const level = observed === null ? null : tier(observed, threshold);
    const findings = lines.map(({ option, amount }) =>
      amount === null ? gap(`the time value of ${option.label}`) : offence(option, level, ofNlv(amount, book), amount),
    );
    return { observed, threshold, findings };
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
