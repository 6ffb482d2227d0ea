import { RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { workApi } from "../../protocol/work.ts";
import { outcomeOf, type Task } from "../../protocol/work-values.ts";
import { hub } from "../connection/session.ts";
import { QueueButton } from "./queue-button.tsx";

export function canRequeue(task: Task): boolean {
  if (task.requeuedAs) return false;
  if (outcomeOf(task) === "checks_failed") return task.pullRequests.some(({ state }) => state === "open");
  return task.state === "failed" || task.state === "cancelled";
}

export function RequeueButton({ task, follow }: { task: Task; follow?: boolean }): ReactNode {
  const queue = (): Promise<Task> =>
    hub.call(workApi.requeueTask, { params: { id: task.id }, query: { once: "true" } });
  return (
    <QueueButton repoId={task.repoId} icon={RotateCcw} follow={follow} queue={queue}>
      {task.state === "succeeded" ? "Retry" : "Re-queue"}
    </QueueButton>
  );
}
