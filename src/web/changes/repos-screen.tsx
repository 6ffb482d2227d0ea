import { useQuery } from "@tanstack/react-query";
import { Link, Navigate } from "@tanstack/react-router";
import { GitPullRequest } from "lucide-react";
import type { ReactNode } from "react";
import { Count } from "../ui/badge.tsx";
import { Screen } from "../ui/screen.tsx";
import { RowContent, Rows, rowClass } from "../ui/section.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { reposQuery } from "./queries.ts";
import { workersOnline } from "./repo-frame.tsx";

export function ReposScreen(): ReactNode {
  const repos = useQuery(reposQuery);
  const [only, other] = repos.data ?? [];
  if (only && !other) return <Navigate to="/changes/$repoId" params={{ repoId: only.id }} replace />;
  const empty = (
    <Empty
      icon={GitPullRequest}
      title="No repositories yet"
      command={`canon login --hub ${location.origin} && canon worker init`}
    >
      A worker turns changes into pull requests, on a machine of yours. Run this in a clone there.
    </Empty>
  );
  return (
    <Screen title="Backlog">
      <Loaded query={repos} empty={empty}>
        {(items) => (
          <Rows>
            {items.map((repo) => (
              <li key={repo.id}>
                <Link to="/changes/$repoId" params={{ repoId: repo.id }} className={`${rowClass} hover:bg-sunken`}>
                  <RowContent title={repo.name} detail={workersOnline(repo)}>
                    <Count count={repo.openChanges} of="open changes" tone="neutral" />
                  </RowContent>
                </Link>
              </li>
            ))}
          </Rows>
        )}
      </Loaded>
    </Screen>
  );
}
