import { createRoute } from "@tanstack/react-router";
import { appRoute } from "../shell/routes.tsx";

/** Its children render a `Panel` beside the conversation. */
export const roomRoute = createRoute({ getParentRoute: () => appRoute, path: "/rooms/$roomId" });
