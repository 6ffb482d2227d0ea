import { mirrorMigrations } from "../../seal/mirror/tables.ts";
import type { Subject } from "../subject.ts";
import { keyRoutes } from "./key-routes.ts";
import { serveMirror } from "./mirror.ts";
import { removalRoutes } from "./removal-routes.ts";
import { migrations } from "./tables.ts";

export const memory: Subject = {
  migrations,
  otherSchemas: { seal: mirrorMigrations },
  routes: [...keyRoutes, ...removalRoutes],
  start: serveMirror,
};
