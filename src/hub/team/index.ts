import type { Subject } from "../subject.ts";
import { accessRequestRoutes, grantAccess } from "./access-requests.ts";
import { agentRoutes } from "./agent-routes.ts";
import { peopleRoutes } from "./people-routes.ts";

/** Who is on the hub: letting people, machines and agents in, and removing them. */
export const team: Subject = {
  routes: [...peopleRoutes, ...agentRoutes, ...accessRequestRoutes],
  onEvent: (write, { type, data }) => (type === "card.updated" ? grantAccess(write, data) : undefined),
};
