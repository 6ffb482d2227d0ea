import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";
import { hostMethods } from "../../protocol/host-methods.ts";
import { mergeParts, type Part } from "../../protocol/parts.ts";
import { workApi } from "../../protocol/work.ts";
import { isInFlight, type Task, type TaskStep } from "../../protocol/work-values.ts";
import { onHubEvent } from "../connection/events.ts";
import { patch } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { Record } from "../room/record/record.tsx";
import type { Source } from "../room/record/source.ts";
import { Literal } from "../ui/facts.tsx";
import { cardClass, Section } from "../ui/section.tsx";
import { Loaded } from "../ui/states.tsx";
import { useSteps } from "./queries.ts";

const ROWS = 100;

export function Trace({ task }: { task: Task }): ReactNode {
  const { id } = task;
  const live = isInFlight(task);
  const steps = useSteps(id).data;
  const query = useQuery({
    queryKey: ["parts", id],
    queryFn: async () => (await hub.call(workApi.listTaskParts, { params: { id } })).items,
  });
  const source = useMemo(
    (): Source => ({
      kind: "task",
      id,
      live,
      parts: query.data?.length ? query.data : (steps?.map(partOfStep) ?? []),
      fetchBody: (partId, query) => hub.call(hostMethods.getTaskPartBody, { params: { id, partId }, query }),
    }),
    [id, live, query.data, steps],
  );
  const hint = (
    <>
      The full log stays on the worker, in <Literal text="worker/logs" /> of its Canon home, as{" "}
      <Literal text={`${id}.log`} />
    </>
  );
  return (
    <Section title="Trace" hint={hint}>
      <Loaded query={query}>
        {() =>
          source.parts.length === 0 ? (
            <p className="px-1 text-muted">No steps yet.</p>
          ) : (
            <div className={`${cardClass} p-2.5`}>
              <Record source={source} name="Trace" rows={ROWS} />
            </div>
          )
        }
      </Loaded>
    </Section>
  );
}

/** For a worker that keeps no record. */
function partOfStep({ seq, kind, label, at }: TaskStep): Part {
  const state = kind === "failed" ? "failed" : "done";
  return { id: `step${seq}`, parentId: null, position: seq, revision: 0, kind: "notice", label, state, startedAt: at };
}

onHubEvent("task.recorded", ({ taskId, parts }) =>
  patch<Part[]>(["parts", taskId], (known) => mergeParts(known, parts)),
);
