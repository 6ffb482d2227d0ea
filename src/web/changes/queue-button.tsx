import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import type { ComponentProps, ReactNode } from "react";
import { type Task, takesWorkFrom } from "../../protocol/work-values.ts";
import { useMe } from "../connection/queries.ts";
import { Button } from "../ui/button.tsx";
import { toast } from "../ui/toast.tsx";
import { useRepo } from "./queries.ts";

interface QueueButtonProps extends ComponentProps<typeof Button> {
  repoId: string;
  queue(): Promise<Task>;
  /** Goes to the task once it is queued. */
  follow?: boolean;
}

/** Queues a task. It lights up while a worker that would take it is online, and otherwise the task waits for one. */
export function QueueButton({ repoId, queue, follow, variant = "primary", ...button }: QueueButtonProps): ReactNode {
  const me = useMe();
  const navigate = useNavigate();
  const ready = useRepo(repoId)?.workers.some((each) => each.online && !each.paused && takesWorkFrom(each, me));
  const queueing = useMutation({
    mutationFn: queue,
    onError: toast,
    onSuccess({ id: taskId }) {
      if (!ready) toast("Queued. It will start when a worker can take it.");
      if (follow) void navigate({ to: "/tasks/$taskId", params: { taskId } });
    },
  });
  return (
    <Button
      {...button}
      variant={variant === "primary" && !ready ? "secondary" : variant}
      busy={queueing.isPending}
      onClick={() => queueing.mutate()}
    />
  );
}
