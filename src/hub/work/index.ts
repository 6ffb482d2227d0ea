import type { Subject } from "../subject.ts";
import { every } from "../timed-job.ts";
import { changeRoutes } from "./change-routes.ts";
import { knowledgeRoutes } from "./knowledge-routes.ts";
import { failLapsedTasks } from "./leases.ts";
import { noteClosedCard, reportRoutes } from "./report-routes.ts";
import { migrations } from "./tables.ts";
import { taskRoutes } from "./task-routes.ts";
import { cancelTasksOfRemoved } from "./tasks.ts";
import { watchRoutes } from "./watch-routes.ts";
import { dropWorkersOf, forgetOldWorkers, noteSilentWorkers, workerRoutes } from "./workers.ts";

export const work: Subject = {
  migrations,
  routes: [...changeRoutes, ...taskRoutes, ...knowledgeRoutes, ...workerRoutes, ...reportRoutes, ...watchRoutes],
  onEvent(write, { type, data }) {
    if (type === "credential.revoked") return dropWorkersOf(write, data.credentialId);
    if (type === "accounts.changed") return cancelTasksOfRemoved(write);
    if (type === "card.updated" && data.roomId === null && data.state !== "open") return noteClosedCard(write, data.id);
    return undefined;
  },
  start(hub) {
    const stops = [
      every(hub.timing.sweepMs, hub.log, () => failLapsedTasks(hub)),
      every(hub.timing.sweepMs, hub.log, () => noteSilentWorkers(hub)),
      every(hub.timing.housekeepingMs, hub.log, () => forgetOldWorkers(hub)),
    ];
    return async () => void (await Promise.all(stops.map((stop) => stop())));
  },
};
