import type { Subject } from "../subject.ts";
import { spendingRoutes } from "./spending-routes.ts";
import { migrations } from "./tables.ts";

export const spending: Subject = { migrations, routes: spendingRoutes };
