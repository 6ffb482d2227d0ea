import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { appRoute } from "../shell/routes.tsx";

export const memoryRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: "/memory",
    component: lazyRouteComponent(() => import("./memory-screen.tsx"), "MemoryScreen"),
  }),
] as const;
