import { Outlet } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Toasts } from "../ui/toast.tsx";
import { Banners } from "./banners.tsx";

export function Frame(): ReactNode {
  return (
    <div className="fixed inset-x-0 top-(--visible-top) flex h-(--visible-height) flex-col pt-[env(safe-area-inset-top)] pr-[env(safe-area-inset-right)] pl-[env(safe-area-inset-left)]">
      <Banners />
      <Outlet />
      <Toasts />
    </div>
  );
}
