import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Change, Task } from "../../protocol/work-values.ts";
import { Button } from "../ui/button.tsx";
import { RowContent, Rows, rowClass } from "../ui/section.tsx";
import { Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { ChangeCard } from "./change-card.tsx";
import { TaskState } from "./chips.tsx";
import type { Pages } from "./queries.ts";

export function ChangeList({ changes, empty }: { changes: Pages<Change>; empty: ReactNode }): ReactNode {
  return (
    <Loaded query={changes} empty={empty}>
      {(items) => (
        <div className="flex flex-col gap-2">
          {items.map((change) => (
            <ChangeCard key={change.id} change={change} />
          ))}
          <Older pages={changes} />
        </div>
      )}
    </Loaded>
  );
}

export function TaskList({ tasks, empty }: { tasks: Pages<Task>; empty: ReactNode }): ReactNode {
  return (
    <Loaded query={tasks} empty={empty}>
      {(items) => (
        <>
          <TaskRows tasks={items} />
          <Older pages={tasks} />
        </>
      )}
    </Loaded>
  );
}

export function TaskRows({ tasks }: { tasks: Task[] }): ReactNode {
  return (
    <Rows>
      {tasks.map((task) => (
        <li key={task.id}>
          <Link to="/tasks/$taskId" params={{ taskId: task.id }} className={`${rowClass} hover:bg-sunken`}>
            <RowContent
              title={task.title}
              detail={
                <>
                  {task.queuedBy.name} · <Time at={task.createdAt} />
                </>
              }
            >
              <TaskState task={task} />
            </RowContent>
          </Link>
        </li>
      ))}
    </Rows>
  );
}

function Older({ pages }: { pages: Pages<unknown> }): ReactNode {
  if (!pages.hasNextPage) return null;
  return (
    <Button variant="quiet" busy={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
      Show older
    </Button>
  );
}
