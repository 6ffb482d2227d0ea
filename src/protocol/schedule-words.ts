import cronstrue from "cronstrue";
import { MARKET_NAMES, type Schedule } from "./wakeups.ts";

export function inWords(schedule: Schedule): string {
  if (schedule.kind === "once") return "Once";
  if (schedule.kind === "cron") return `${cronInWords(schedule.cron)} (${schedule.timeZone})`;
  const { market, edge, offsetMinutes } = schedule;
  const bell = `the ${MARKET_NAMES[market]} ${edge}`;
  const minutes = Math.abs(offsetMinutes);
  if (minutes === 0) return `At ${bell}`;
  return `${minutes} ${minutes === 1 ? "minute" : "minutes"} ${offsetMinutes < 0 ? "before" : "after"} ${bell}`;
}

function cronInWords(cron: string): string {
  try {
    return cronstrue.toString(cron, { use24HourTimeFormat: true });
  } catch {
    return cron;
  }
}
