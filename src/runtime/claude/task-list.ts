import { z } from "zod";
import type { ListedTask } from "../../protocol/parts.ts";
import type { ToolCall } from "../tool-call.ts";

export const TASK_TOOLS = ["TaskCreate", "TaskUpdate", "TaskGet", "TaskList", "TodoWrite"];

const STATES: Record<string, ListedTask["state"]> = { in_progress: "running", completed: "done" };

const task = z.object({ id: z.string(), subject: z.string(), status: z.string().default("pending") });
const created = z.object({ task });
const listed = z.object({ tasks: z.array(task) });
const updated = z.object({ taskId: z.string(), success: z.boolean().default(true) });
const update = z.object({ subject: z.string().optional(), status: z.string().optional() });
const written = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) });

/** A session's task list, followed through the calls that change it. */
export class TaskList {
  readonly #tasks = new Map<string, z.infer<typeof task>>();

  /** Takes a call that succeeded. Gives the whole list if the call was about it. */
  read({ name, input }: ToolCall, structured: unknown): ListedTask[] | undefined {
    if (!TASK_TOOLS.includes(name)) return undefined;
    const todos = written.safeParse(input).data?.todos;
    const all =
      todos?.map(({ content, status }, index) => ({ id: `todo ${index}`, subject: content, status })) ??
      listed.safeParse(structured).data?.tasks;
    if (all) this.#tasks.clear();
    const one = created.safeParse(structured).data?.task;
    for (const each of all ?? (one ? [one] : [])) this.#tasks.set(each.id, each);
    const { taskId: id, success } = updated.safeParse(structured).data ?? {};
    if (id && success) this.#update(id, update.safeParse(input).data ?? {});
    return [...this.#tasks.values()].map(({ subject, status }) => ({
      text: subject,
      state: STATES[status] ?? "pending",
    }));
  }

  /** Finished work is not listed again with the next request's. */
  dropIfFinished(): void {
    if ([...this.#tasks.values()].every(({ status }) => status === "completed")) this.#tasks.clear();
  }

  /** A resumed session can name a task that was made before this process began. */
  #update(id: string, change: z.infer<typeof update>): void {
    const before = this.#tasks.get(id) ?? { subject: `Task ${id}`, status: "pending" };
    const { subject = before.subject, status = before.status } = change;
    if (status === "deleted") this.#tasks.delete(id);
    else this.#tasks.set(id, { id, subject, status });
  }
}
