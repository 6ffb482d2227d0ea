import { createRootRoute, createRoute, redirect } from "@tanstack/react-router";
import { session } from "../connection/session.ts";
import { signInAddress } from "../sign-in/wanted-screen.ts";
import { Frame } from "./frame.tsx";
import { Layout } from "./layout.tsx";

export const rootRoute = createRootRoute({ component: Frame });

/** The parent of every screen that needs a sign-in. */
export const appRoute = createRoute({
  getParentRoute: () => rootRoute,
  id: "app",
  component: Layout,
  beforeLoad() {
    if (!session) throw redirect({ href: signInAddress(), replace: true });
  },
});
