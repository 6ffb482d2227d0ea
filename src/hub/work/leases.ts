import { conflict } from "../../http/http-error.ts";
import type { Caller } from "../accounts/authenticate.ts";
import type { Hub } from "../hub.ts";
import { now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";
import type { Db } from "../tables.ts";
import type { TaskRow } from "./tables.ts";
import { abandonTask } from "./tasks.ts";
import { taskRow } from "./views.ts";

export function wasLeasedTo(task: TaskRow, caller: Caller): boolean {
  return task.worker_owner_id === caller.id && task.lease_id === caller.leaseId;
}

export function requireTaskLease(task: TaskRow, caller: Caller): void {
  if (wasLeasedTo(task, caller) && task.state === "running" && (task.lease_until ?? "") > now()) return;
  throw conflict("lease_lost", "This worker does not hold the task's lease. Stop working on it.");
}

/** The lease is checked inside the write, so it cannot lapse between the check and the change. */
export function underTaskLease<T>(
  { hub, caller, params }: { hub: Hub; caller: Caller; params: { id: string } },
  work: (write: HubWrite, task: TaskRow) => Promise<T>,
): Promise<T> {
  return hub.write(async (write) => {
    const task = await taskRow(write.db, params.id);
    requireTaskLease(task, caller);
    return work(write, task);
  });
}

export async function failLapsedTasks(hub: Hub): Promise<void> {
  if ((await lapsedTasks(hub.db)).length === 0) return;
  await hub.write(async (write) => {
    for (const task of await lapsedTasks(write.db))
      await abandonTask(write, task, "The worker went silent for two minutes. Re-queue to carry on where it stopped.");
  });
}

function lapsedTasks(db: Db): Promise<TaskRow[]> {
  return db.selectFrom("tasks").selectAll().where("state", "=", "running").where("lease_until", "<=", now()).execute();
}
