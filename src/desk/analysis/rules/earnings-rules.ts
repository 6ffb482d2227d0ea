import { addDays, daysBetween, type IsoDate } from "../../../calendar/dates.ts";
import { sessionsFrom } from "../../../calendar/sessions.ts";
import { isOption } from "../../broker/contracts.ts";
import { atLeast, type Maybe, magnitude, product, sum } from "../../numbers.ts";
import { ofNlv, type Position, provenExposure, units } from "../book.ts";
import { type Earnings, UNKNOWN_EARNINGS } from "../earnings.ts";
import {
  boughtOptions,
  type Finding,
  gap,
  hasMaterialGap,
  OF_NLV,
  offence,
  type Rule,
  type RuleInputs,
} from "./rule.ts";

export const catalystCoverage: Rule = {
  number: 6,
  id: "catalyst_coverage",
  title: "Out-of-the-money longs live to see earnings",
  unit: "days short of earnings",
  read(inputs) {
    const findings = boughtOptions(inputs).map((option) => {
      const { status, date } = earningsOf(option, inputs);
      const isInOrAtTheMoney = option.spot !== null && (option.spot === option.strike || Boolean(option.intrinsic));
      if (status === "none" || isInOrAtTheMoney) return null;
      if (date === null || option.expiry === null) return noDate(option);
      if (option.expiry >= date) return null;
      if (option.intrinsic === null) return gap(`the price of ${option.symbol}`);
      return offence(option, "watch", daysBetween(option.expiry, date), option.value_base);
    });
    return { observed: null, threshold: { watch_above: 0 }, findings };
  },
};

export const overwriteEarnings: Rule = {
  number: 7,
  id: "overwrite_earnings",
  title: "No short option runs through earnings",
  unit: OF_NLV,
  read(inputs) {
    const { book, limits } = inputs;
    const { line, name } = limits.short_put_notional;
    const findings = book.names.flatMap(({ positions }): Finding[] => {
      const shorts = positions.filter((leg) => isOption(leg) && leg.quantity < 0);
      const { status, date } = earningsOf(positions[0], inputs);
      if (status === "none" || shorts.length === 0) return [];
      if (date === null || shorts.some(({ expiry }) => expiry === null)) return [noDate(positions[0])];
      const spanning = shorts.filter(({ expiry }) => expiry !== null && expiry >= date);
      const allPuts = ofNlv(
        sum(spanning.filter(({ right }) => right === "P").flatMap((put) => notional(put) ?? [])),
        book,
      );
      return spanning.flatMap((option) => {
        const share = ofNlv(notional(option), book);
        const isSerious = option.right === "C" || atLeast(share, line) || atLeast(allPuts, name);
        return [
          offence(option, isSerious ? "act" : "watch", share, notional(option)),
          share === null && !isSerious ? gap(`the notional of ${option.label}`) : null,
        ];
      });
    });
    return { observed: null, threshold: limits.short_put_notional, findings };
  },
};

export const earningsSizeFreeze: Rule = {
  number: 8,
  id: "earnings_size_freeze",
  title: "No oversized name goes into earnings",
  unit: OF_NLV,
  read(inputs) {
    const { book, limits } = inputs;
    const threshold = { exposure: limits.single_name_exposure.watch, sessions: limits.earnings_freeze_sessions };
    const findings = book.names.map((name) => {
      const { status, date } = earningsOf(name, inputs);
      const share = ofNlv(provenExposure(name), book);
      const isOversized = atLeast(share, threshold.exposure);
      if (status === "none" || (!isOversized && !hasMaterialGap(name, inputs))) return null;
      if (date === null) return noDate(name);
      if (!isWithinSessions(book.today, date, threshold.sessions)) return null;
      return isOversized ? offence(name, "act", share, provenExposure(name)) : gap(`the exposure of ${name.symbol}`);
    });
    return { observed: null, threshold, findings };
  },
};

function earningsOf({ symbol }: { symbol: string }, { earnings }: RuleInputs): Earnings {
  return earnings.get(symbol) ?? UNKNOWN_EARNINGS;
}

function noDate({ symbol }: { symbol: string }): Finding {
  return gap(`the earnings date of ${symbol}`);
}

function notional(option: Position): Maybe {
  return magnitude(product(option.strike, units(option), option.fx_rate));
}

/** Past the calendar's coverage the sessions cannot be counted, and the date is taken as near. */
function isWithinSessions(today: IsoDate, date: IsoDate, allowed: number): boolean {
  let count = 0;
  for (const session of sessionsFrom("us", addDays(today, 1))) {
    if (session.date > date) break;
    if (++count > allowed) return false;
  }
  return true;
}
