import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";

export interface DiffLine {
  kind: "added" | "removed" | "same" | "note";
  /** In the new file, or for a removed line in the old one. */
  number?: number;
  text: string;
}

export interface DiffFile {
  path: string;
  lines: DiffLine[];
}

/** Nothing for a patch that does not parse, such as one that was cut short. */
export function diffFiles(patch: string): DiffFile[] | undefined {
  try {
    const files = parsePatch(patch).map((file) => ({
      path: pathOf(file),
      lines: [...notesOn(file), ...file.hunks.flatMap(linesOf)],
    }));
    return files.some(({ lines }) => lines.length > 0) ? files : undefined;
  } catch {
    return undefined;
  }
}

function pathOf({ oldFileName, newFileName }: StructuredPatch): string {
  const names = [oldFileName, newFileName].flatMap((name) =>
    name && name !== "/dev/null" ? name.replace(/^[ab]\//, "") : [],
  );
  return [...new Set(names)].join(" → ");
}

function notesOn({ isCreate, isDelete, isBinary, oldMode, newMode }: StructuredPatch): DiffLine[] {
  const notes = [
    isCreate && "New file",
    isDelete && "Deleted",
    isBinary && "Binary file",
    oldMode && newMode && oldMode !== newMode && `Mode ${oldMode} → ${newMode}`,
  ];
  return notes.flatMap((text) => (text ? { kind: "note", text } : []));
}

function linesOf({ oldStart, newStart, lines }: StructuredPatchHunk, index: number): DiffLine[] {
  let [before, after] = [oldStart, newStart];
  const numbered = lines.map((line): DiffLine => {
    const text = line.slice(1);
    if (line.startsWith("+")) return { kind: "added", number: after++, text };
    if (line.startsWith("-")) return { kind: "removed", number: before++, text };
    if (line.startsWith("\\")) return { kind: "note", text: text.trim() };
    before++;
    return { kind: "same", number: after++, text };
  });
  return index === 0 ? numbered : [{ kind: "note", text: "⋯" }, ...numbered];
}
