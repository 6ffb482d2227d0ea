import type { Subject } from "../subject.ts";
import { agentRoutes } from "./agent-routes.ts";
import { hostRequestRoutes } from "./host-requests.ts";
import { leaseRoutes, watchLeases } from "./leases.ts";
import { sessionRoutes } from "./session-routes.ts";
import { migrations } from "./tables.ts";
import { turnRoutes } from "./turn-routes.ts";

export const agents: Subject = {
  migrations,
  routes: [...agentRoutes, ...sessionRoutes, ...hostRequestRoutes, ...leaseRoutes, ...turnRoutes],
  start: watchLeases,
};
