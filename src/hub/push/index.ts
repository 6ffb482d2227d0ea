import type { Subject } from "../subject.ts";
import { enqueueFor } from "./enqueue.ts";
import { pushRoutes } from "./push-routes.ts";
import { startSending } from "./queue.ts";
import { migrations } from "./tables.ts";

export const push: Subject = { migrations, routes: pushRoutes, onEvent: enqueueFor, start: startSending };
