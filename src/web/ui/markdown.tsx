import "./markdown.css";
import { lazy, memo, type ReactNode } from "react";
import { isTooCostlyToFormat } from "./markdown-cost.ts";
import { OrElse } from "./or-else.tsx";

const Formatted = lazy(() => import("./formatted.tsx"));

/** Untrusted Markdown. HTML stays text, only web and mail links are links, and no image is fetched. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const plain = <p className="whitespace-pre-wrap">{text}</p>;
  return (
    <div className="markdown">
      {isTooCostlyToFormat(text) ? (
        plain
      ) : (
        <OrElse plain={plain}>
          <Formatted text={text} />
        </OrElse>
      )}
    </div>
  );
});
