import { lazy, type ReactNode } from "react";
import { CopyButton } from "./copy.tsx";
import { OrElse } from "./or-else.tsx";

const Highlighted = lazy(() => import("./highlighted.tsx"));

export function CodeBlock({ code, language }: { code: string; language?: string }): ReactNode {
  return (
    <div className="code-block min-w-0 overflow-hidden rounded-xl border bg-canvas text-ink">
      <div className="flex h-8 items-center justify-between border-b pl-3 text-muted text-xs">
        <span className="truncate">{language ?? "text"}</span>
        <CopyButton text={code} className="hover:bg-transparent" />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0} className="overflow-x-auto p-3 text-[0.8125rem] leading-5 -outline-offset-2">
        <code>
          <OrElse plain={code}>{language ? <Highlighted code={code} language={language} /> : code}</OrElse>
        </code>
      </pre>
    </div>
  );
}
