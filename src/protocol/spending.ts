import { z } from "zod";
import { author } from "./accounts.ts";
import { endpoint } from "./endpoint.ts";
import { done, id, label, time, timeZone } from "./values.ts";

const usd = z.number().min(0).max(1_000_000);

/** What a turn or a task cost, or a part of that, as the runtime estimates it. */
export const charge = z.object({ clientId: id, kind: z.enum(["turn", "task"]), workId: id, usd, at: time });
export type Charge = z.infer<typeof charge>;

/** Set and enforced on the machine that spends. The hub only shows them. */
export const dailyLimits = z.object({ totalUsd: usd.nullable(), perPersonUsd: usd.nullable() });
export type DailyLimits = z.infer<typeof dailyLimits>;

/** Today is the day of the machine that spent it, if that has a limit and has named its time zone. */
const totals = z.object({ todayUsd: usd, periodUsd: usd });

const shownLimits = dailyLimits.extend({
  name: z.string(),
  /** Where the machine's day begins and ends. */
  timeZone: z.string().optional(),
  /** Whether the total, and the caller's own share, are used up. Absent where the hub cannot tell. */
  reached: z.boolean().optional(),
  reachedByMe: z.boolean().optional(),
});

export const spendingReport = z.object({
  days: z.number(),
  /** An agent, or a person for the workers that they run. */
  spenders: z.array(totals.extend({ account: author, limits: z.array(shownLimits) })),
  /** By who started the turn or queued the task. */
  starters: z.array(totals.extend({ account: author })),
  /** The newest turns and tasks, each with its whole cost. */
  recent: z.array(
    z.object({
      kind: charge.shape.kind,
      workId: id,
      roomId: id.nullable(),
      spender: author,
      starter: author,
      usd,
      at: time,
    }),
  ),
});
export type SpendingReport = z.infer<typeof spendingReport>;

export const spendingApi = {
  reportCharges: endpoint({
    method: "POST",
    path: "/spending/charges",
    access: "account",
    summary: "Report what my turns or my workers' tasks cost. Repeats, and charges for others' work, are ignored",
    body: z.object({ charges: z.array(charge).max(200) }),
    reply: done,
  }),
  showDailyLimits: endpoint({
    method: "PUT",
    path: "/spending/limits",
    access: "account",
    summary: "Say which daily limits my host, or my worker of this name, enforces",
    body: dailyLimits.extend({ name: label(200), timeZone: timeZone.optional().catch(undefined) }),
    reply: done,
  }),
  getSpending: endpoint({
    method: "GET",
    path: "/spending",
    access: "person",
    summary: "Estimated cost of what I paid for or started, per agent and person. An admin sees everyone's",
    query: z.object({ days: z.coerce.number().int().min(1).max(366).default(30), timeZone: timeZone.default("UTC") }),
    reply: spendingReport,
  }),
};
