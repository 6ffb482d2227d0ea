import { Outlet } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Toasts } from "../ui/toast.tsx";

export function Frame(): ReactNode {
  return (
    <div className="fixed inset-0 flex flex-col">
      <Outlet />
      <Toasts />
    </div>
  );
}
