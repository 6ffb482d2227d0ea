import { z } from "zod";
import { marketDate } from "../../calendar/sessions.ts";
import type { Book } from "../analysis/book.ts";
import { type RuleRow, type RuleStatus, STATUSES } from "../analysis/rules/rulebook.ts";
import { readCache, writeCache } from "../daemon/database.ts";
import type { Desk } from "../daemon/desk.ts";
import { isSound } from "../quality.ts";
import { observeBook, observeMarket, STAGE_KEY } from "./observe.ts";
import { verdictsOn } from "./risk.ts";

const snapshots = z.array(z.object({ at: z.iso.datetime(), statuses: z.record(z.string(), z.enum(STATUSES)) }));
type Snapshot = z.infer<typeof snapshots>[number];

export interface RuleChanges {
  since: string;
  changes: { id: string; from: RuleStatus | null; to: RuleStatus }[];
}

/** Keeps the stage for a restart, and the rules' statuses for a later day's brief. The daemon does this, so that reads need not. */
export async function recordVerdicts(desk: Desk): Promise<void> {
  const [book, { regime }] = await Promise.all([observeBook(desk), observeMarket(desk)]);
  if (desk.lastStage) await writeCache(desk.database, STAGE_KEY, desk.lastStage);
  if (!isSound(book.quality.positions)) return;
  const { rules } = await verdictsOn(desk, book, regime);
  const latest: Snapshot = {
    at: book.now.toISOString(),
    statuses: Object.fromEntries(rules.map(({ id, status }) => [id, status])),
  };
  await writeCache(desk.database, keyFor(book), [(await beforeToday(desk, book)) ?? [], latest].flat());
}

/** Against the last statuses recorded on an earlier day, if there are any. */
export async function ruleChanges(desk: Desk, book: Book, rules: RuleRow[]): Promise<RuleChanges | null> {
  const earlier = await beforeToday(desk, book);
  if (!earlier) return null;
  const all = rules.map(({ id, status }) => ({ id, from: earlier.statuses[id] ?? null, to: status }));
  return { since: earlier.at, changes: all.filter(({ from, to }) => from !== to) };
}

async function beforeToday(desk: Desk, book: Book): Promise<Snapshot | undefined> {
  return (await readCache(desk.database, keyFor(book), snapshots))?.findLast(
    ({ at }) => marketDate("us", new Date(at)) < book.today,
  );
}

function keyFor({ account }: Book): string {
  return `verdicts ${account?.scope.account}`;
}
