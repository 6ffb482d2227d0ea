import { clsx } from "clsx";
import { type ReactNode, useMemo } from "react";
import { revealed } from "../../ui/words.ts";
import { piecesOf, plainText } from "./ansi.ts";

/** Longer output is shown plain, since colouring it would stall a phone. */
const MAX_COLOURED_CHARACTERS = 200_000;

const COLOURS: Record<string, string> = {
  red: "text-danger-ink",
  green: "text-good-ink",
  yellow: "text-[light-dark(#7a5c00,#e3d26f)]",
  blue: "text-accent-ink",
  magenta: "text-[light-dark(#96279e,#eba3f2)]",
  cyan: "text-[light-dark(#0b6873,#79d6e3)]",
};

/** Untrusted text from a terminal. With `atEnd` it opens at its end, and stays there as it grows. */
export function Output({ text, atEnd }: { text: string; atEnd?: boolean }): ReactNode {
  const drawn = useMemo(() => {
    const trimmed = text.trimEnd();
    if (trimmed.length > MAX_COLOURED_CHARACTERS) return revealed(plainText(trimmed));
    return piecesOf(trimmed).map(({ text, colour = "", bold, dim }, index) => (
      <span key={index} className={clsx(COLOURS[colour] ?? (dim && "text-muted"), bold && "font-semibold")}>
        {revealed(text)}
      </span>
    ));
  }, [text]);
  return (
    <div
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className={clsx("flex max-h-72 overflow-auto -outline-offset-2", atEnd ? "flex-col-reverse" : "flex-col")}
    >
      <pre className="wrap-anywhere whitespace-pre-wrap px-3 py-2 text-xs leading-[1.125rem] [tab-size:4]">{drawn}</pre>
    </div>
  );
}
