import type { ReactNode } from "react";

/** Mounted on every signed-in screen, and part of the first load. */
export function NotificationsWatcher(): ReactNode {
  return null;
}
