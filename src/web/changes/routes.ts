import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { appRoute } from "../shell/routes.tsx";

const getParentRoute = (): typeof appRoute => appRoute;

export const changesRoutes = [
  createRoute({
    getParentRoute,
    path: "/changes",
    component: lazyRouteComponent(() => import("./repos-screen.tsx"), "ReposScreen"),
  }),
  createRoute({
    getParentRoute,
    path: "/changes/$repoId",
    component: lazyRouteComponent(() => import("./changes-screen.tsx"), "ChangesScreen"),
  }),
  createRoute({
    getParentRoute,
    path: "/changes/$repoId/knowledge",
    component: lazyRouteComponent(() => import("./knowledge-screen.tsx"), "KnowledgeScreen"),
  }),
  createRoute({
    getParentRoute,
    path: "/changes/$repoId/knowledge/$featureId",
    component: lazyRouteComponent(() => import("./feature-screen.tsx"), "FeatureScreen"),
  }),
  createRoute({
    getParentRoute,
    path: "/changes/$repoId/activity",
    component: lazyRouteComponent(() => import("./activity-screen.tsx"), "ActivityScreen"),
  }),
  createRoute({
    getParentRoute,
    path: "/changes/$repoId/$changeId",
    component: lazyRouteComponent(() => import("./change-screen.tsx"), "ChangeScreen"),
  }),
  createRoute({
    getParentRoute,
    path: "/tasks/$taskId",
    component: lazyRouteComponent(() => import("./task-screen.tsx"), "TaskScreen"),
  }),
] as const;
