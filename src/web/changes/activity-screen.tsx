import { useParams } from "@tanstack/react-router";
import { ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import type { Worker } from "../../protocol/work-values.ts";
import { Badge } from "../ui/badge.tsx";
import { Row, Rows, Section } from "../ui/section.tsx";
import { Empty } from "../ui/states.tsx";
import { TaskList } from "./lists.tsx";
import { useRepo, useTasks } from "./queries.ts";
import { RepoFrame } from "./repo-frame.tsx";

export function ActivityScreen(): ReactNode {
  const { repoId } = useParams({ from: "/app/changes/$repoId/activity" });
  const workers = useRepo(repoId)?.workers ?? [];
  const empty = (
    <Empty icon={ListChecks} title="No tasks yet">
      Run a change, or discover the features under Knowledge.
    </Empty>
  );
  return (
    <RepoFrame repoId={repoId}>
      {workers.length > 0 && (
        <Section title="Workers">
          <Rows>
            {workers.map((worker) => (
              <Row key={worker.owner.id + worker.id} title={worker.machine} detail={describe(worker)}>
                {worker.online && !worker.paused ? (
                  <Badge tone="good">Online</Badge>
                ) : (
                  <Badge>{worker.online ? "Paused" : "Offline"}</Badge>
                )}
              </Row>
            ))}
          </Rows>
        </Section>
      )}
      <Section title="Tasks">
        <TaskList tasks={useTasks(repoId)} empty={empty} />
      </Section>
    </RepoFrame>
  );
}

function describe({ owner, sandboxed, queuers, paused }: Worker): string {
  const who =
    queuers === "everyone" ? queuers : [...new Set([owner.handle, ...queuers])].map((each) => `@${each}`).join(", ");
  const facts = [`Run by ${owner.name}`, sandboxed ? "Sandboxed" : "No sandbox", `Takes work from ${who}`, paused];
  return facts.filter(Boolean).join(" · ");
}
