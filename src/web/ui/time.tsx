import { clsx } from "clsx";
import type { ReactNode } from "react";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const weekday = new Intl.DateTimeFormat(undefined, { weekday: "short" });
const monthDay = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const whole = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function daysAgo(moment: Date): number {
  return Math.round((new Date().setHours(0, 0, 0, 0) - new Date(moment).setHours(0, 0, 0, 0)) / 86_400_000);
}

const FORMATS = {
  clock: (moment: Date): string => clock.format(moment),
  day: (moment: Date): string => ["Today", "Yesterday"][daysAgo(moment)] ?? date.format(moment),
  whole: (moment: Date): string => whole.format(moment),
  brief(moment: Date): string {
    const days = daysAgo(moment);
    if (days === 0) return clock.format(moment);
    if (days > 0 && days < 7) return weekday.format(moment);
    return (Math.abs(days) < 300 ? monthDay : date).format(moment);
  },
};

interface TimeProps {
  at: string;
  format?: keyof typeof FORMATS;
  className?: string;
}

export function Time({ at, format = "brief", className }: TimeProps): ReactNode {
  const moment = new Date(at);
  return (
    <time dateTime={at} title={whole.format(moment)} className={clsx("whitespace-nowrap", className)}>
      {FORMATS[format](moment)}
    </time>
  );
}
