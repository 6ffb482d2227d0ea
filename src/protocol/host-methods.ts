import { commitRequest, commitResult, workspaceDiff } from "./agents.ts";
import { hostMethod } from "./host-method.ts";
import { id } from "./values.ts";

/** Each has one handler: in `agent/host/methods.ts` or, for a task, in `worker/methods.ts`. */
export const hostMethods = {
  getDiff: hostMethod({
    method: "GET",
    path: "/rooms/:id/agents/:handle/diff",
    callers: "owner",
    writes: false,
    summary: "The room's uncommitted changes, fetched from the host",
    reply: workspaceDiff,
  }),
  commit: hostMethod({
    method: "POST",
    path: "/rooms/:id/agents/:handle/commits",
    callers: "owner",
    writes: true,
    summary: "Commit the changes I reviewed, and push them. A repeated clientId returns the first result",
    body: commitRequest.extend({ clientId: id.optional() }),
    reply: commitResult,
    audit: ({ pushed }, who) => ({
      action: "work.committed",
      summary: `Committed${pushed ? " and pushed" : ""} the work of ${who}`,
    }),
  }),
};
