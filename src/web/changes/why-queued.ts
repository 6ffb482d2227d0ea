import { type Repo, type Task, takesWorkFrom } from "../../protocol/work-values.ts";

/** What a queued task is waiting for. */
export function whyQueued({ queuedBy }: Pick<Task, "queuedBy">, { workers }: Pick<Repo, "workers">): string {
  const online = workers.filter((worker) => worker.online);
  const willing = online.filter((worker) => takesWorkFrom(worker, queuedBy));
  if (online.length === 0) return "It is waiting for a worker to come online.";
  if (willing.length === 0) return `It is waiting, since no worker that is online takes work from ${queuedBy.name}.`;
  if (willing.every(({ paused }) => paused)) return `It is waiting, since its worker has paused. ${willing[0]?.paused}`;
  return "It is waiting for its worker to finish earlier tasks.";
}
