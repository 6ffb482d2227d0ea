import type { Subject } from "../subject.ts";
import { artifactRoutes } from "./artifact-routes.ts";
import { migrations } from "./tables.ts";

export const artifacts: Subject = { migrations, routes: artifactRoutes };
