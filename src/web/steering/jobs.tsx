import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ChevronRight, LoaderCircle } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { AgentStatus } from "../../protocol/agents.ts";
import { type Job, jobMethods } from "../../protocol/jobs.ts";
import { useHubEvent } from "../connection/events.ts";
import { refetch } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { Output } from "../room/record/output.tsx";
import { Button } from "../ui/button.tsx";
import { cardClass, Section } from "../ui/section.tsx";
import { Problem } from "../ui/states.tsx";
import { counted } from "../ui/words.ts";

const LOOK_AGAIN_MS = 1_500;
const STATES: Record<Job["state"], string> = { running: "Running", done: "Done", failed: "Failed", stopped: "Stopped" };

type Params = { id: string; handle: string };

/** Above the composer, while my agent runs jobs here. */
export function JobsBar({ roomId, status }: { roomId: string; status: AgentStatus }): ReactNode {
  return (
    <Link
      to="/rooms/$roomId/agents/$handle"
      params={{ roomId, handle: status.agent.handle }}
      className="flex items-center gap-2 px-3 text-muted text-sm pointer-coarse:min-h-11 hover:text-ink"
    >
      <LoaderCircle className="size-4 motion-safe:animate-spin" />
      {counted(status.jobs ?? 0, "background job")} running
      <ChevronRight className="size-4" />
    </Link>
  );
}

/** The owner's list, which is not there until the session has had a job. */
export function Jobs({ roomId, status }: { roomId: string; status: AgentStatus }): ReactNode {
  const params = { id: roomId, handle: status.agent.handle };
  const { data = [], error } = useQuery({
    queryKey: ["jobs", roomId, params.handle],
    queryFn: async () => (await hub.call(jobMethods.listJobs, { params })).items,
  });
  useHubEvent("agent.updated", (update) => update.roomId === roomId && refetch(["jobs", roomId]));
  if (data.length === 0 && !status.jobs) return null;
  return (
    <Section title="Background jobs" hint="Only you see these. They end with the session.">
      <Problem error={error} />
      <ul className={`${cardClass} divide-y empty:hidden`}>
        {data.toReversed().map((job) => (
          <JobRow key={job.id} job={job} params={params} />
        ))}
      </ul>
    </Section>
  );
}

function JobRow({ job, params: agent }: { job: Job; params: Params }): ReactNode {
  const running = job.state === "running";
  const [open, setOpen] = useState(running);
  const params = { ...agent, jobId: job.id };
  const { data, error } = useQuery({
    queryKey: ["jobs", agent.id, agent.handle, job.id],
    queryFn: () => hub.call(jobMethods.getJob, { params }),
    enabled: open,
    refetchInterval: running && LOOK_AGAIN_MS,
  });
  const stop = useMutation({ mutationFn: () => hub.call(jobMethods.stopJob, { params }) });
  return (
    <li className="flex flex-col gap-2 p-3">
      <div className="flex items-center gap-2">
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="min-h-11 min-w-0 flex-1 text-left"
        >
          <span className="wrap-anywhere block font-medium">{job.label}</span>
          <span className={job.state === "failed" ? "text-danger-ink text-sm" : "text-muted text-sm"}>
            {job.kind === "subagent" ? "Subagent" : "Command"} · {STATES[job.state] ?? job.state}
          </span>
        </button>
        {running && (
          <Button variant="danger" aria-label={`Stop ${job.label}`} busy={stop.isPending} onClick={() => stop.mutate()}>
            Stop
          </Button>
        )}
      </div>
      <Problem error={stop.error ?? (open ? error : null)} />
      {open && data && (
        <div className="overflow-hidden rounded-xl bg-sunken">
          <Output text={data.output || (running ? "No output yet." : "No output.")} atEnd />
        </div>
      )}
    </li>
  );
}
