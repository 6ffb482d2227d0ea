import { Outlet } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { NotificationsWatcher } from "../notifications/watcher.tsx";
import { Navigation } from "./navigation.tsx";

export function Layout(): ReactNode {
  return (
    <div className="flex min-h-0 flex-1 flex-col-reverse md:flex-row">
      <Navigation />
      <main className="relative flex min-h-0 min-w-0 flex-1">
        <Outlet />
      </main>
      <NotificationsWatcher />
    </div>
  );
}
