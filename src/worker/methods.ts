import { type Handlers, MethodServer } from "../core/method-server.ts";
import type { HostCall } from "../protocol/host-calls.ts";
import { hostMethods } from "../protocol/host-methods.ts";
import { recordIdOf, taskBodies } from "./task/details.ts";
import type { ServedRepo, Workplace } from "./workplace.ts";

/** What a worker answers when the app asks about a task. */
export function serveMethods(workplace: Workplace, repos: ServedRepo[], signal: AbortSignal): MethodServer {
  const { hub, owner, workerId, home } = workplace;
  const bodies = taskBodies(home);
  const repoOf = (taskId = ""): ServedRepo | undefined =>
    repos.find(({ repoId }) => bodies.has(recordIdOf(repoId, taskId)));
  const handlers: Handlers<typeof hostMethods, "worker"> = {
    getTaskPartBody: ({ params: { id, partId }, query }) =>
      bodies.read(recordIdOf(repoOf(id)?.repoId ?? "", id), partId, query.tail),
  };
  const sharesWith = ({ params }: HostCall): boolean => repoOf(params.id)?.config.shareDetails ?? false;
  return new MethodServer({ hub, methods: hostMethods, handlers, ownerId: owner.id, workerId, sharesWith, signal });
}
