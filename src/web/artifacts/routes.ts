import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { roomRoute } from "../room/routes.ts";

export const artifactRoutes = [
  createRoute({
    getParentRoute: () => roomRoute,
    path: "work",
    component: lazyRouteComponent(() => import("./work-panel.tsx"), "WorkPanel"),
  }),
] as const;
