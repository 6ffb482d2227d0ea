import { type Change, type Comparison, diffArguments, type Trees } from "./comparison.ts";

const MAX_FILE_CHARACTERS = 200_000;
const MAX_WHOLE_CHARACTERS = 1_000_000;

export interface Patch {
  patch: string;
  truncated: boolean;
}

/** One file's unified diff. */
export async function filePatch(trees: Trees, file: Change): Promise<Patch> {
  if (!inTrees(file)) return { patch: headingOf(file), truncated: file.opaque === "unread" };
  // A path also matches what is under a folder of its name, which the filter leaves out.
  const only = {
    added: ["--diff-filter=A"],
    deleted: ["--diff-filter=D"],
    renamed: ["--diff-filter=R", "-M"],
    modified: [],
  };
  const paths = [file.oldPath ?? [], file.path].flat().map((path) => trees.prefix + path);
  const result = { patch: "", truncated: false };
  for await (const line of trees.git.lines([...diffArguments(trees, "-p", ...only[file.status]), "--", ...paths]))
    if (!extend(result, line, MAX_FILE_CHARACTERS)) break;
  return { ...result, patch: mended(result) };
}

/** Every file's diff. Each is cut by itself, so that a long one hides no other, and all are named. */
export async function wholePatch({ trees, files }: Comparison, isDenied: (file: Change) => boolean): Promise<Patch> {
  const expected = files.filter(inTrees).sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
  const pieces: Patch[] = [];
  let [heading, limit, left] = ["", 0, MAX_WHOLE_CHARACTERS];
  let piece: Patch = { patch: "", truncated: false };
  for await (const line of trees.git.lines(diffArguments(trees, "-p", "-M"))) {
    // A file that became a link has two parts with one heading.
    if (line.startsWith("diff --git ") && line !== heading) {
      left -= piece.patch.length;
      const file = expected[pieces.length];
      const share = Math.max(left / 2, left - 2_000 * (expected.length - pieces.length - 1));
      [heading, limit] = [line, !file || isDenied(file) ? 0 : share];
      piece = { patch: line, truncated: false };
      pieces.push(piece);
    } else extend(piece, line, limit);
  }
  const named = files.filter((file) => !inTrees(file));
  return {
    patch: [...pieces.map(mended), ...named.map(headingOf)].join(""),
    truncated: pieces.some(({ truncated }) => truncated) || named.some(({ opaque }) => opaque === "unread"),
  };
}

function inTrees({ position }: Change): boolean {
  return position !== undefined;
}

/** Adds whole lines until one does not fit. Says whether this one did. */
function extend(piece: Patch, line: string, limit: number): boolean {
  piece.truncated ||= piece.patch.length + line.length > limit;
  if (!piece.truncated) piece.patch += line;
  return !piece.truncated;
}

/** A hunk that was cut gets the counts of what is left of it, so that the patch still parses. */
function mended({ patch, truncated }: Patch): string {
  const start = patch.lastIndexOf("\n@@ ") + 1;
  if (!truncated || start === 0) return patch;
  const [heading = "", ...lines] = patch.slice(start, -1).split("\n");
  if (lines.length === 0) return patch.slice(0, start);
  const count = (sign: string): number => lines.filter((line) => line[0] === sign || line[0] === " ").length;
  const counted = heading.replace(/-(\d+)\S* \+(\d+)\S*/, `-$1,${count("-")} +$2,${count("+")}`);
  return `${patch.slice(0, start)}${[counted, ...lines].join("\n")}\n`;
}

function headingOf({ path, status }: Change): string {
  const name = (side: string): string =>
    /["\\\p{Cc}]/u.test(path) ? JSON.stringify(`${side}/${path}`) : `${side}/${path}`;
  return `diff --git ${name("a")} ${name("b")}\n${status === "added" ? "new file mode 100644\n" : ""}`;
}
