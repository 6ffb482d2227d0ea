import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Repo } from "../../protocol/work-values.ts";
import { Copyable } from "../ui/copy.tsx";
import { Screen } from "../ui/screen.tsx";
import { cardClass } from "../ui/section.tsx";
import { Problem } from "../ui/states.tsx";
import { reposQuery, useRepo } from "./queries.ts";

const TABS = [
  { to: "/changes/$repoId", label: "Backlog" },
  { to: "/changes/$repoId/knowledge", label: "Knowledge" },
  { to: "/changes/$repoId/activity", label: "Activity" },
] as const;

export function workersOnline({ workers }: Repo): string {
  const count = workers.filter(({ online }) => online).length;
  return count > 1 ? `${count} workers online` : `${count === 1 ? "1" : "No"} worker online`;
}

/** What a repository's three tabs share. */
export function RepoFrame({
  repoId,
  actions,
  children,
}: {
  repoId: string;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const several = (useQuery(reposQuery).data?.length ?? 0) > 1;
  const repo = useRepo(repoId);
  return (
    <Screen
      title={repo?.name ?? "Backlog"}
      subtitle={repo && workersOnline(repo)}
      back={several ? { to: "/changes" } : undefined}
      actions={actions}
    >
      <nav aria-label="Repository" className="grid grid-cols-3 rounded-xl bg-line/60 p-0.5">
        {TABS.map(({ to, label }) => (
          <Link
            key={to}
            to={to}
            params={{ repoId }}
            activeOptions={{ exact: true }}
            className="grid min-h-11 place-items-center rounded-[0.625rem] font-medium text-sm aria-[current=page]:bg-surface aria-[current=page]:shadow-xs pointer-fine:min-h-8"
          >
            {label}
          </Link>
        ))}
      </nav>
      {repo && <WorkerNotice repo={repo} />}
      {children}
    </Screen>
  );
}

/** Why a queued task would not start, if it would not. */
export function WorkerNotice({ repo }: { repo: Repo }): ReactNode {
  const online = repo.workers.filter((worker) => worker.online);
  if (online.length > 0) return online.every(({ paused }) => paused) && <Problem error={online[0]?.paused} />;
  return (
    <div className={`${cardClass} flex flex-col gap-2 p-4 text-sm`}>
      <p>No worker is online, so queued tasks wait. Start one in a clone of {repo.name}:</p>
      <Copyable text="canon worker" />
    </div>
  );
}
