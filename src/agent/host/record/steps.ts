import type { Step } from "../../../protocol/messages.ts";
import type { Part } from "../../../protocol/parts.ts";
import type { TurnRecorder } from "./turn-recorder.ts";

const MAX_STEPS = 2_000;

/** So that a part which has not changed gives the very same step, by which an update leaves it out. */
const known = new WeakMap<Part, Step>();

/** A record as the flat steps of `trail` and `turn.delta`. */
export function stepsOf({ outline, writing }: TurnRecorder): Step[] {
  const steps = outline.parts.flatMap((part): Step[] => {
    if (part.position === writing?.position) return [{ kind: "text", text: writing.text }];
    if (part.parentId || !(part.tool || part.text?.trim())) return [];
    const step = known.get(part) ?? stepOf(part);
    known.set(part, step);
    return [step];
  });
  return steps.slice(0, MAX_STEPS);
}

function stepOf({ tool, text = "", label, state }: Part): Step {
  if (!tool) return { kind: "text", text };
  const asks = tool.kind === "question" || tool.kind === "plan" ? tool.kind : undefined;
  return { kind: "tool", tool: tool.title, label, state: state === "denied" ? "failed" : state, asks };
}
