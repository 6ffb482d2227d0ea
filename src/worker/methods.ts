import { type Handlers, MethodServer } from "../core/method-server.ts";
import { hostMethods } from "../protocol/host-methods.ts";
import type { Workplace } from "./workplace.ts";

/** What a worker answers when the app asks about a task. */
export function serveMethods({ hub, owner, workerId }: Workplace, signal: AbortSignal): MethodServer {
  const handlers: Handlers<typeof hostMethods, "worker"> = {};
  return new MethodServer({ hub, methods: hostMethods, handlers, ownerId: owner.id, workerId, signal });
}
