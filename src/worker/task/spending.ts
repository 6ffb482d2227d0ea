import { spendingApi } from "../../protocol/spending.ts";
import { TaskFailure } from "../failure.ts";
import type { Workplace } from "../workplace.ts";
import type { Run } from "./run.ts";

/** Dollars that this task may still spend today, or Infinity. It throws once there are none. */
export async function requireAllowance(run: Run): Promise<number> {
  const { leftUsd, reached } = await run.workplace.ledger.allowance(guestOf(run));
  if (reached) throw new TaskFailure(reached);
  return leftUsd;
}

export async function charge(run: Run, usd: number): Promise<void> {
  run.report.addCost(usd);
  await run.workplace.ledger.record({ kind: "task", workId: run.assignment.task.id, usd, guestId: guestOf(run) });
}

export function reportCharges({ ledger, hub }: Workplace, signal: AbortSignal): Promise<void> {
  return ledger.report((charges) => hub.call(spendingApi.reportCharges, { body: { charges }, signal }));
}

function guestOf({ assignment, workplace }: Run): string | undefined {
  const { id } = assignment.task.queuedBy;
  return id === workplace.owner.id ? undefined : id;
}
