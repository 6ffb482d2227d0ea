import { Link } from "@tanstack/react-router";
import {
  Ban,
  Check,
  CircleAlert,
  Clock,
  Equal,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  LoaderCircle,
  type LucideIcon,
  MessageCircleQuestion,
} from "lucide-react";
import type { ReactNode } from "react";
import {
  type ChangeKind,
  type CheckResult,
  outcomeOf,
  type PullRequest,
  type Task,
  type TaskOutcome,
} from "../../protocol/work-values.ts";
import { useMe } from "../connection/queries.ts";
import { Badge, type Tone } from "../ui/badge.tsx";

type Look = [words: string, tone: Tone, icon: LucideIcon];

export const KINDS: Record<ChangeKind, string> = { fix: "Fix", improve: "Improvement", feat: "Feature" };

const TASK_STATES: Record<TaskOutcome, Look> = {
  queued: ["Queued", "neutral", Clock],
  running: ["Running", "accent", LoaderCircle],
  succeeded: ["Succeeded", "good", Check],
  failed: ["Failed", "danger", CircleAlert],
  checks_failed: ["Checks failed", "danger", CircleAlert],
  unchanged: ["No change made", "neutral", Equal],
  cancelled: ["Cancelled", "neutral", Ban],
};

const PULL_REQUEST_STATES: Record<PullRequest["state"] | "draft", Look> = {
  open: ["Open", "good", GitPullRequest],
  draft: ["Draft", "neutral", GitPullRequestDraft],
  merged: ["Merged", "accent", GitMerge],
  closed: ["Closed", "danger", GitPullRequestClosed],
};

const VERDICTS: Record<CheckResult["verdict"], Look> = {
  passed: ["passed", "good", Check],
  failed: ["failed", "danger", CircleAlert],
  not_configured: ["not configured", "neutral", Ban],
};

const chipLinkClass = "-my-3 inline-flex rounded-md py-3 hover:brightness-95 pointer-fine:my-0 pointer-fine:py-0";

function Chip({ look: [words, tone, Icon], before }: { look: Look; before?: string }): ReactNode {
  return (
    <Badge tone={tone}>
      <Icon className={Icon === LoaderCircle ? "size-3.5 animate-spin" : "size-3.5"} />
      {before ? `${before} ${words}` : words}
    </Badge>
  );
}

export function TaskState({ task }: { task: Task }): ReactNode {
  const me = useMe();
  const { state, waitingFor, cancelRequested, kind } = task;
  if (waitingFor?.id === me.id) return <Chip look={["Waiting for you", "attention", MessageCircleQuestion]} />;
  if (waitingFor) return <Chip look={[`Waiting for @${waitingFor.handle}`, "neutral", MessageCircleQuestion]} />;
  if (state === "running" && cancelRequested) return <Chip look={["Stopping", "neutral", LoaderCircle]} />;
  return <Chip look={TASK_STATES[outcomeOf(task)]} before={kind === "follow_up" ? "Follow-up ·" : undefined} />;
}

export function TaskChip({ task }: { task: Task }): ReactNode {
  return (
    <Link to="/tasks/$taskId" params={{ taskId: task.id }} title="See what the worker did" className={chipLinkClass}>
      <TaskState task={task} />
    </Link>
  );
}

export function PullRequestChip({
  pullRequest: { number, url, state, draft },
}: {
  pullRequest: PullRequest;
}): ReactNode {
  return (
    <a href={url} target="_blank" rel="noreferrer" className={chipLinkClass}>
      <Chip look={PULL_REQUEST_STATES[state === "open" && draft ? "draft" : state]} before={`PR #${number} ·`} />
    </a>
  );
}

export function CheckChips({ checks }: { checks: CheckResult[] }): ReactNode {
  return checks.map(({ name, verdict }) => <Chip key={name} look={VERDICTS[verdict]} before={name} />);
}
