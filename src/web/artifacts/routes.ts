import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { z } from "zod";
import { roomRoute } from "../room/routes.ts";

export const artifactRoutes = [
  createRoute({
    getParentRoute: () => roomRoute,
    path: "work",
    component: lazyRouteComponent(() => import("./work-panel.tsx"), "WorkPanel"),
  }),
  createRoute({
    getParentRoute: () => roomRoute,
    path: "work/$artifactId",
    validateSearch: z.object({ version: z.number().int().min(1).optional().catch(undefined) }),
    component: lazyRouteComponent(() => import("./artifact-panel.tsx"), "ArtifactPanel"),
  }),
] as const;
