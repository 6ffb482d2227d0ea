import type { ReactNode } from "react";

/** The page around signing in and joining. */
export function Door({ title, lead, children }: { title: string; lead: ReactNode; children: ReactNode }): ReactNode {
  return (
    <main className="flex flex-1 overflow-y-auto bg-surface p-6 sm:bg-canvas">
      <div className="m-auto flex w-full max-w-100 flex-col gap-6 sm:rounded-3xl sm:border sm:bg-surface sm:p-8">
        <div className="flex flex-col items-center gap-2 text-center">
          <img src="/icon.svg" alt="" className="mb-2 size-14" />
          <h1 className="wrap-anywhere font-semibold text-2xl tracking-tight">{title}</h1>
          <p className="text-balance text-muted">{lead}</p>
        </div>
        {children}
      </div>
    </main>
  );
}
