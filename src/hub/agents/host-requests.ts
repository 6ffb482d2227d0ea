import type { z } from "zod";
import { conflict, HttpError } from "../../http/http-error.ts";
import { agentsApi, commitResult, workspaceDiff } from "../../protocol/agents.ts";
import { type HostRequest, type HostResponse, hostApi } from "../../protocol/host.ts";
import { audit } from "../accounts/audit.ts";
import { toAccount } from "../events/audience.ts";
import type { Hub } from "../hub.ts";
import type { Member } from "../rooms/membership.ts";
import { type Route, route } from "../route.ts";
import { newId } from "../stamps.ts";
import { agentInRoom, settingsOf } from "./sessions.ts";
import { agentStatuses } from "./status.ts";

/** Questions that only the host can answer. They pass through the hub, which stores neither them nor the answers. */
export const hostRequestRoutes: Route[] = [
  route(agentsApi.getDiff, async ({ hub, params }) => {
    const agent = await agentInRoom(hub.db, params.id, params.handle);
    return askHost(hub, agent, { action: "diff", settings: await settingsOf(hub.db, agent) }, workspaceDiff);
  }),

  route(agentsApi.commit, async ({ hub, caller, params, body }) => {
    const agent = await agentInRoom(hub.db, params.id, params.handle);
    const settings = await settingsOf(hub.db, agent);
    const result = await askHost(hub, agent, { action: "commit", settings, ...body }, commitResult);
    const summary = `Committed${result.pushed ? " and pushed" : ""} the work of @${agent.handle}`;
    // Past the guard: it has happened, and belongs in the log even if the caller has just been shut out.
    await hub.database.write((write) => audit(write, { by: caller, action: "work.committed", summary }));
    return result;
  }),

  route(hostApi.respond, async ({ hub, caller, params, body }) => {
    hub.database.signals.send(responseTopic(caller.id, params.id), body);
    return {};
  }),
];

async function askHost<T>(hub: Hub, agent: Member, request: HostRequest, result: z.ZodType<T>): Promise<T> {
  const status = (await agentStatuses(hub.db, [agent]))[0]?.status;
  if (status?.state === "offline" || status?.mode !== "host")
    throw conflict("host_offline", `The host of @${agent.handle} is not running.`);
  const requestId = newId("ask");
  const response = await new Promise<HostResponse | undefined>((resolve) => {
    const settle = (value?: HostResponse): void => {
      clearTimeout(timer);
      stopListening();
      resolve(value);
    };
    const timer = setTimeout(
      settle,
      request.action === "diff" ? hub.timing.hostReadMs : hub.timing.hostWriteMs,
    ).unref();
    const stopListening = hub.database.signals.on<HostResponse>(responseTopic(agent.id, requestId), settle);
    hub.streams.live(toAccount(agent.id), "host.requested", { requestId, request });
  });
  if (!response) throw new HttpError(504, "host_silent", `The host of @${agent.handle} did not answer in time.`);
  if ("error" in response) throw conflict("host_refused", response.error);
  return result.parse(response.result);
}

function responseTopic(agentId: string, requestId: string): string {
  return `host-response ${agentId} ${requestId}`;
}
