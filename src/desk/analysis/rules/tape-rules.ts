import { isOpenAt } from "../../../calendar/sessions.ts";
import { atLeast } from "../../numbers.ts";
import { type Book, type Name, ofNlv } from "../book.ts";
import { gap, hasMaterialGap, offence, type Reading, type Rule } from "./rule.ts";

const DAY_CHANGE = "% change today";

export const redOnGreen: Rule = {
  number: 9,
  id: "red_on_green",
  title: "A holding is falling while the market rises",
  unit: DAY_CHANGE,
  read({ book, tape, limits }) {
    const threshold = limits.red_on_green;
    const observed = tape.spy_change_pct;
    if (!isOpenAt("us", book.now)) return outsideSession(threshold);
    if (observed === null) return { observed, threshold, findings: [gap("today's move in SPY")] };
    const findings = (observed >= threshold.spy_pct ? longStocks(book) : []).map((name) => {
      const change = name.day_change_pct;
      if (change === null) return gap(`today's move in ${name.symbol}`);
      return offence(name, change <= threshold.stock_pct ? "watch" : null, change, name.exposure_base);
    });
    return { observed, threshold, findings };
  },
};

export const winnerTrim: Rule = {
  number: 10,
  id: "winner_trim",
  title: "A large holding is having a big day",
  unit: DAY_CHANGE,
  read(inputs) {
    const { book, limits } = inputs;
    const threshold = limits.winner_trim;
    if (!isOpenAt("us", book.now)) return outsideSession(threshold);
    const findings = longStocks(book).map((name) => {
      const change = name.day_change_pct;
      const isLarge = atLeast(ofNlv(Math.max(0, name.exposure_low), book), threshold.exposure);
      if ((change !== null && change < threshold.stock_pct) || (!isLarge && !hasMaterialGap(name, inputs))) return null;
      if (change === null) return gap(`today's move in ${name.symbol}`);
      return isLarge ? offence(name, "watch", change, name.exposure_low) : gap(`the exposure of ${name.symbol}`);
    });
    return { observed: null, threshold, findings };
  },
};

/** Reads the other rules' verdicts, so it comes after them. */
export function greenDayAction(others: readonly { status: string }[]): Rule {
  return {
    number: 11,
    id: "green_day_action",
    title: "A good day is the time to mend a breach",
    unit: "in the base currency",
    read({ book: { pnl } }) {
      const reading = { observed: pnl.daily, threshold: { info_above: 0 } };
      if (pnl.status === "not_due") return outsideSession(reading.threshold);
      if (pnl.daily === null || pnl.status !== "current") return { ...reading, findings: [gap("today's P&L")] };
      const has = (wanted: string): boolean => others.some(({ status }) => status === wanted);
      if (pnl.daily <= 0) return { ...reading, findings: [] };
      if (has("act")) return { ...reading, findings: [offence("Daily P&L", "info", pnl.daily, pnl.daily)] };
      return { ...reading, findings: has("unknown") ? [gap("whether another rule calls for action")] : [] };
    },
  };
}

function longStocks({ names }: Book): Name[] {
  return names.filter(
    ({ positions, exposure_high }) =>
      exposure_high > 0 && positions.some(({ sec_type }) => sec_type === "STK" || sec_type === "OPT"),
  );
}

function outsideSession(threshold: object): Reading {
  return { observed: null, threshold, findings: [], skipped: "It applies only while the US market is open." };
}
