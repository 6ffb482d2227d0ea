import Anser from "anser";

export interface Piece {
  text: string;
  colour?: string;
  bold?: boolean;
  dim?: boolean;
}

const NOT_COLOUR =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's sequences
  /\x1b(?:\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\[[0-?]*[ -/]*[@-ln-~]|[()][0-9A-B]|[=>78]|\[?[0-9;]*(?=\n|$))/g;

/** What a terminal would show, in pieces of one style. A background becomes the text's colour, so none can hide it. */
export function piecesOf(output: string): Piece[] {
  const lines = output.replace(NOT_COLOUR, "").split("\n").map(asLastDrawn);
  return Anser.ansiToJson(lines.join("\n"), { use_classes: true, remove_empty: true }).map(
    ({ content, fg, bg, decorations }) => ({
      text: content,
      colour: /red|green|yellow|blue|magenta|cyan/.exec(bg ?? fg ?? "")?.[0],
      bold: decorations.includes("bold"),
      dim: decorations.includes("dim") || fg === "ansi-bright-black",
    }),
  );
}

export function plainText(output: string): string {
  return piecesOf(output)
    .map(({ text }) => text)
    .join("");
}

/** A progress bar returns to the start of its line, and draws it again. */
function asLastDrawn(line: string): string {
  return line.split("\r").findLast(Boolean) ?? "";
}
