import { structuredPatch } from "diff";
import { z } from "zod";
import { partBody } from "../../protocol/parts.ts";
import type { ToolCall, ToolResult } from "../tool-call.ts";

const block = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  source: z.looseObject({ media_type: z.string(), data: z.string() }).optional().catch(undefined),
});
const content = z.union([z.string().transform((text) => [block.parse({ type: "text", text })]), z.array(block)]);

const hunk = z.object({
  oldStart: z.number(),
  oldLines: z.number(),
  newStart: z.number(),
  newLines: z.number(),
  lines: z.array(z.string()),
});
const edited = z.object({
  structuredPatch: z.array(hunk),
  type: z.string().optional(),
});
const ran = z.object({
  stdout: z.string(),
  stderr: z.string().default(""),
  persistedOutputPath: z.string().optional(),
  backgroundTaskId: z.string().optional(),
  /** It exited with a code that is no failure for this program, as grep does. */
  returnCodeInterpretation: z.string().optional(),
});
const read = z.object({ file: z.object({ numLines: z.number(), totalLines: z.number() }) });
const searched = z.object({ mode: z.string().optional(), numFiles: z.number(), numLines: z.number().optional() });
const reported = z.object({ content });

const IN_BACKGROUND = "in the background";

/** What a call gave. `told` is what the model got, and `structured` the runtime's own account, if it gave one. */
export function readResult(call: ToolCall, failed: boolean, told: unknown, structured: unknown): ToolResult {
  const blocks = content.safeParse(told).data ?? [];
  const output = textOf(blocks);
  if (failed) return readFailure(call, output.replace(/^<tool_use_error>|<\/tool_use_error>$/g, ""));
  const source = blocks.find(({ type }) => type === "image")?.source;
  const image = partBody.shape.image.safeParse({ type: source?.media_type, base64: source?.data }).data;
  return { ...(READERS[call.kind]?.(structured, output, call) ?? { output }), ...(image && { image }) };
}

const READERS: Partial<
  Record<ToolCall["kind"], (structured: unknown, told: string, call: ToolCall) => ToolResult | undefined>
> = {
  command(structured, told) {
    const result = ran.safeParse(structured).data;
    if (!result) return { output: told, exitCode: 0 };
    if (result.backgroundTaskId) return { amount: IN_BACKGROUND };
    const output = [result.stdout, result.stderr].filter(Boolean).join("\n");
    return {
      output,
      outputFile: result.persistedOutputPath,
      exitCode: result.returnCodeInterpretation ? undefined : 0,
    };
  },
  edit(structured, _, { edit }) {
    const result = edited.safeParse(structured).data;
    const hunks = result && result.type !== "create" ? result.structuredPatch : edit && hunksAskedFor(edit);
    if (!hunks) return undefined;
    const lines = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ]);
    return { hunks: `${lines.join("\n")}\n` };
  },
  read(structured, told) {
    const { numLines = told.match(/^ *\d+[\t→]/gm)?.length, totalLines = numLines } =
      read.safeParse(structured).data?.file ?? {};
    if (numLines === undefined) return {};
    return { amount: numLines === totalLines ? counted(numLines, "line") : `${numLines} of ${totalLines} lines` };
  },
  search(structured, output) {
    const { mode, numFiles, numLines = 0 } = searched.safeParse(structured).data ?? {};
    if (numFiles === undefined) return undefined;
    return { output, amount: mode === "content" ? counted(numLines, "line") : counted(numFiles, "file") };
  },
  subagent(structured, told) {
    const report = reported.safeParse(structured).data;
    return structured && !report ? { amount: IN_BACKGROUND } : { report: report ? textOf(report.content) : told };
  },
};

function readFailure({ kind }: ToolCall, output: string): ToolResult {
  const [start, code] = (kind === "command" && /^Exit code (\d{1,9})\n?/.exec(output)) || [];
  if (!start) return { output };
  const truncated = /^\.\.\. \[\d+ characters truncated\] \.\.\.$/m.test(output);
  return { output: output.slice(start.length), exitCode: Number(code), truncated };
}

/** The runtime gives no account of a subagent's edit, so where in its file that lies is not known. */
function hunksAskedFor(edit: NonNullable<ToolCall["edit"]>): z.infer<typeof hunk>[] | undefined {
  if ("content" in edit) return [creation(edit.content)];
  return structuredPatch("", "", `${edit.find}\n`, `${edit.replacement}\n`, "", "", { maxEditLength: 2_000 })?.hunks;
}

function creation(text: string): z.infer<typeof hunk> {
  const lines = text ? text.replace(/\n$/, "").split("\n") : [];
  return { oldStart: 0, oldLines: 0, newStart: 1, newLines: lines.length, lines: lines.map((line) => `+${line}`) };
}

function textOf(blocks: z.infer<typeof content>): string {
  return blocks.flatMap(({ text }) => text ?? []).join("\n");
}

function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
