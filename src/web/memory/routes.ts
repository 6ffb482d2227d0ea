import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { z } from "zod";
import { appRoute } from "../shell/routes.tsx";

const word = z.coerce.string().optional().catch(undefined);

export const memoryRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: "/memory",
    validateSearch: (search): { q?: string; type?: string } => z.object({ q: word, type: word }).parse(search),
    component: lazyRouteComponent(() => import("./memory-screen.tsx"), "MemoryScreen"),
  }),
  createRoute({
    getParentRoute: () => appRoute,
    path: "/memory/documents/$hash",
    component: lazyRouteComponent(() => import("./document-screen.tsx"), "DocumentScreen"),
  }),
  createRoute({
    getParentRoute: () => appRoute,
    path: "/memory/authors/$did",
    component: lazyRouteComponent(() => import("./author-screen.tsx"), "AuthorScreen"),
  }),
  createRoute({
    getParentRoute: () => appRoute,
    path: "/memory/withheld",
    component: lazyRouteComponent(() => import("./withheld-screen.tsx"), "WithheldScreen"),
  }),
] as const;
