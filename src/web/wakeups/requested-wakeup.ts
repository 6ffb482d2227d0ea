import { z } from "zod";
import { inWords } from "../../protocol/schedule-words.ts";
import { market } from "../../protocol/wakeups.ts";

const prompt = z.string();
/** The agent's tool fills these in whatever the schedule. */
const bell = { edge: z.enum(["open", "close"]).default("open"), offset_minutes: z.int().default(0) };
const any = { prompt, time_zone: z.string().optional(), ...bell };

// Strict, so that a call with a field we do not know is shown whole, and nothing is approved unseen.
const request = z.union([
  z.strictObject({ ...any, at: z.iso.datetime({ offset: true }) }),
  z.strictObject({ ...any, in_minutes: z.number().positive() }),
  z.strictObject({ ...any, cron: z.string() }),
  z.strictObject({ ...any, market }),
]);

/** What an agent's call to set a wakeup asks for, in words. A single time is given in `timeZone`, the reader's. */
export function requestedWakeup(json: string, timeZone?: string): { prompt: string; when: string } | undefined {
  const { data: asked } = request.safeParse(JSON.parse(json));
  return asked && { prompt: asked.prompt, when: whenOf(asked, timeZone) };
}

function whenOf(asked: z.infer<typeof request>, timeZone: string | undefined): string {
  if ("in_minutes" in asked) return `Once, ${asked.in_minutes} min after you allow it`;
  if ("cron" in asked) {
    return inWords({ kind: "cron", cron: asked.cron, timeZone: asked.time_zone ?? "time zone of the agent's machine" });
  }
  if ("market" in asked) return inWords({ ...asked, kind: "market", offsetMinutes: asked.offset_minutes });
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", timeZone });
  return `Once, on ${format.format(new Date(asked.at))} (${format.resolvedOptions().timeZone})`;
}
