import { conflict } from "../../http/http-error.ts";
import { workApi } from "../../protocol/work.ts";
import { pageOf, type Route, route, wholeList } from "../route.ts";
import { requireRepo } from "./repos.ts";
import { announceTask, endTask, queueChange, queueTask, requireLive, updateTask } from "./tasks.ts";
import { asTask, asTasks, changeRow, taskRow } from "./views.ts";

export const taskRoutes: Route[] = [
  route(workApi.runChange, ({ hub, caller, params }) =>
    hub.write(async (write) => queueChange(write, await changeRow(write.db, params.id), caller)),
  ),

  route(workApi.listTasks, async ({ hub: { db }, params, query: { changeId, before, limit } }) => {
    await requireRepo(db, params.id);
    let tasks = db.selectFrom("tasks").selectAll().where("repo_id", "=", params.id).orderBy("position", "desc");
    if (changeId) tasks = tasks.where("lineage", "=", changeId);
    if (before !== undefined) tasks = tasks.where("position", "<", before);
    const { rows, next } = pageOf(await tasks.limit(limit + 1).execute(), limit, ({ position }) => position);
    return { items: await asTasks(db, rows), next };
  }),

  route(workApi.getTask, async ({ hub: { db }, params }) => asTask(db, await taskRow(db, params.id))),

  route(workApi.listSteps, async ({ hub: { db }, params }) => {
    const { id } = await taskRow(db, params.id);
    const steps = db.selectFrom("task_steps").select(["seq", "kind", "label", "at"]).where("task_id", "=", id);
    return wholeList(await steps.orderBy("seq").execute());
  }),

  route(workApi.cancelTask, ({ hub, params: { id } }) =>
    hub.write(async (write) => {
      const task = await taskRow(write.db, id);
      if (task.state === "queued") return endTask(write, id, "cancelled");
      if (task.state !== "running" || task.cancel_requested) return asTask(write.db, task);
      return announceTask(write, await updateTask(write.db, id, { cancel_requested: 1 }));
    }),
  ),

  route(workApi.requeueTask, ({ hub, caller, params }) =>
    hub.write(async (write) => {
      const { state, repo_id, kind, lineage, title, change_id, feature_id, follow_up, branch } = await taskRow(
        write.db,
        params.id,
      );
      if (state === "succeeded")
        throw conflict("task_succeeded", "This task succeeded, so nothing of it is left to do.");
      const change = change_id === null ? undefined : await changeRow(write.db, change_id);
      if (change && kind === "work") return queueChange(write, change, caller);
      if (change) requireLive(change);
      return queueTask(write, { repo_id, kind, lineage, title, change_id, feature_id, follow_up, branch }, caller);
    }),
  ),
];
