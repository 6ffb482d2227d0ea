import type { Subject } from "../subject.ts";
import { auditRoute } from "./audit.ts";
import { credentialRoutes } from "./credential-routes.ts";
import { profileRoutes } from "./profile.ts";
import { signInRoutes } from "./sign-in.ts";
import { migrations } from "./tables.ts";

export const accounts: Subject = {
  migrations,
  routes: [...signInRoutes, ...profileRoutes, ...credentialRoutes, auditRoute],
};
