import type { IsoDate } from "../../../calendar/dates.ts";

export type Band = "green" | "yellow" | "red";

/** One day of one indicator, judged against its thresholds. */
export interface Judgement {
  date: IsoDate;
  reading: Record<string, number>;
  isYellow: boolean;
  isRed: boolean;
  /** Once red, it stays red until this is true. */
  leavesRed: boolean;
  /** Deep enough to confirm by lasting. */
  countsToStreak: boolean;
  /** Deep enough to confirm at once. */
  confirms: boolean;
}

export interface Standing {
  band: Band;
  isConfirmed: boolean;
  streak: number;
}

/** Replays the indicator's history. Nothing is remembered between reads, so a restart cannot change a band. */
export function standingAfter(days: readonly Judgement[], sessionsToConfirm: number): Standing {
  return days.reduce<Standing>(
    (before, day) => {
      const isRed = day.isRed || (before.band === "red" && !day.leavesRed);
      if (!isRed) return { band: day.isYellow ? "yellow" : "green", isConfirmed: false, streak: 0 };
      const streak = day.countsToStreak ? before.streak + 1 : 0;
      return { band: "red", isConfirmed: before.isConfirmed || day.confirms || streak >= sessionsToConfirm, streak };
    },
    { band: "green", isConfirmed: false, streak: 0 },
  );
}
