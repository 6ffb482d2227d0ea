import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { appRoute } from "../shell/routes.tsx";

export const changesRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: "/changes",
    component: lazyRouteComponent(() => import("./changes-screen.tsx"), "ChangesScreen"),
  }),
] as const;
