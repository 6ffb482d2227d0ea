import "./markdown.css";
import { memo, type ReactNode } from "react";
import { CodeBlock } from "./code-block.tsx";
import { isTooCostlyToFormat } from "./markdown-cost.ts";
import { OutsideLink } from "./outside-link.tsx";
import { type Piece, typedPieces } from "./typed-pieces.ts";

/** A person's words. They paste code and logs, which Markdown would alter. */
export const TypedText = memo(function TypedText({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown whitespace-pre-wrap [tab-size:4] [unicode-bidi:plaintext] *:[.code-block]:my-1.5">
      {isTooCostlyToFormat(text) ? text : typedPieces(text).map((piece, index) => <Shown key={index} {...piece} />)}
    </div>
  );
});

function Shown(piece: Piece): ReactNode {
  switch (piece.kind) {
    case "fence":
      return <CodeBlock code={piece.text} language={piece.language} />;
    case "code":
      return <code>{piece.text}</code>;
    case "link":
      return <OutsideLink href={piece.href}>{piece.text}</OutsideLink>;
    case "mention":
      return <strong>{piece.text}</strong>;
    case "text":
      return piece.text;
  }
}
