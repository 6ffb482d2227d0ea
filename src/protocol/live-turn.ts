import { z } from "zod";
import { type Step, step } from "./messages.ts";
import { id } from "./values.ts";

/** What changed in a running turn. For text, `from` is where in the step the text goes. */
export const liveUpdate = z.object({
  stepCount: z.number().int().min(0).max(10_000),
  changes: z.array(z.object({ index: z.number().int().min(0), from: z.number().int().min(0), step })),
  /** The `text` part that the last step is, while it is being written. */
  writing: id.optional(),
});
export type LiveUpdate = z.infer<typeof liveUpdate>;

/** The update that turns `sent` into `steps`. From no steps, it is a whole picture for a reader who came late. */
export function diffSteps(sent: readonly Step[], steps: readonly Step[]): LiveUpdate {
  const changes = steps.flatMap((current, index) => {
    const earlier = sent[index];
    if (earlier === current) return [];
    if (earlier?.kind !== "text" || current.kind !== "text" || !current.text.startsWith(earlier.text)) {
      return [{ index, from: 0, step: current }];
    }
    return [{ index, from: earlier.text.length, step: { ...current, text: current.text.slice(earlier.text.length) } }];
  });
  return { stepCount: steps.length, changes };
}

/** Updates are not stored, so some may be missed. What does not join up is left for the next whole picture. */
export function applyUpdate(steps: readonly Step[], { stepCount, changes }: LiveUpdate): Step[] {
  const result = steps.slice(0, stepCount);
  for (const { index, from, step: change } of changes) {
    const earlier = result[index];
    if (from === 0 && index <= result.length) result[index] = change;
    else if (earlier?.kind === "text" && change.kind === "text" && earlier.text.length === from) {
      result[index] = { kind: "text", text: earlier.text + change.text };
    }
  }
  return result;
}
