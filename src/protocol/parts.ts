import { z } from "zod";
import { id, LIMITS, text, time } from "./values.ts";

export const RECORD_LIMITS = {
  parts: 10_000,
  labelCharacters: 300,
  tasks: 100,
  /** For each field of a body. Past it, the start and the end are kept. */
  bodyCharacters: 1_000_000,
  imageBytes: 5 * 1024 * 1024,
} as const;

const line = text(RECORD_LIMITS.labelCharacters);
const count = z
  .number()
  .int()
  .min(0)
  .max(2 ** 31 - 1);

export const listedTask = z.object({ text: line, state: z.enum(["pending", "running", "done"]) });
export type ListedTask = z.infer<typeof listedTask>;

export const toolKind = z.enum([
  "read",
  "search",
  "edit",
  "command",
  "fetch",
  "subagent",
  "verb",
  "question",
  "plan",
  "other",
]);

/** The outline of one thing that was said or done in a turn or a task. Its body stays on the machine that ran it. */
export const part = z.object({
  id,
  /** The subagent's call that it belongs to. */
  parentId: id.nullable(),
  /** Counts from 0, in the order in which the parts began. */
  position: count.max(RECORD_LIMITS.parts - 1),
  /** Rises with each change, so that a late copy cannot replace a newer one. */
  revision: count,
  kind: z.enum(["text", "thinking", "tool", "tasks", "steer", "wait", "notice"]),
  label: line,
  state: z.enum(["running", "done", "failed", "denied"]),
  startedAt: time,
  endedAt: time.optional(),
  hasBody: z.boolean().optional(),
  /** On `text`: what the agent said. The part that became the answer has none, since that is a message. */
  text: text(LIMITS.messageCharacters).optional(),
  tool: z.object({ kind: toolKind, title: line }).optional(),
  /** How much a tool gave: "120 lines". */
  amount: line.optional(),
  added: count.optional(),
  removed: count.optional(),
  exitCode: z.number().int().optional(),
  /** On a running command: its body has output already. */
  hasOutput: z.boolean().optional(),
  /** The card on which a person decided about this call. */
  cardId: id.optional(),
  /** On `tasks`: the whole list, as it last stood. */
  tasks: z.array(listedTask).max(RECORD_LIMITS.tasks).optional(),
  /** On `steer`: the message that the model read here. */
  messageId: id.optional(),
  /** On `wait`: when it is expected to end. */
  until: time.optional(),
});
export type Part = z.infer<typeof part>;

export const changedParts = z.array(part).max(RECORD_LIMITS.parts);

/** All of it is untrusted text. */
export const partBody = z.object({
  /** A command's text, or any other call's input as JSON. */
  input: z.string().optional(),
  output: z.string().optional(),
  exitCode: z.number().optional(),
  patch: z.string().optional(),
  /** Thinking, a subagent's report, or what was said. */
  text: z.string().optional(),
  image: z
    .object({ type: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]), base64: z.base64() })
    .optional(),
  /** Something is left out: by `tail`, or because it was too long to keep. */
  truncated: z.boolean(),
});
export type PartBody = z.infer<typeof partBody>;

export const bodyQuery = z.object({
  tail: z.coerce.number().int().min(1).optional().describe("Only this many characters from the end of the output"),
});

/** Safe to repeat, and in any order. */
export function mergeParts(known: readonly Part[], changed: readonly Part[]): Part[] {
  const byId = new Map(known.map((each) => [each.id, each]));
  for (const each of changed) if (each.revision > (byId.get(each.id)?.revision ?? -1)) byId.set(each.id, each);
  return [...byId.values()].sort((a, b) => a.position - b.position);
}
