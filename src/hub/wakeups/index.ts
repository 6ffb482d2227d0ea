import type { Subject } from "../subject.ts";
import { startFiring } from "./firing.ts";
import { migrations } from "./tables.ts";
import { wakeupRoutes } from "./wakeup-routes.ts";

export const wakeups: Subject = { migrations, routes: wakeupRoutes, start: startFiring };
