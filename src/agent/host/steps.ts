import { homedir } from "node:os";
import type { Step } from "../../protocol/messages.ts";
import { LIMITS, storable } from "../../protocol/values.ts";
import type { TurnEvent } from "../../runtime/runtime.ts";
import type { ToolCall } from "../../runtime/tool-call.ts";

const MAX_LABEL_CHARACTERS = 200;
const MAX_STEPS = 2_000;
const MAX_CHARACTERS = 2_000_000;

/** What a turn has said and done so far. A step that changes is replaced, never altered. */
export class Steps {
  /** Rises with every event. */
  version = 0;
  readonly #steps: Step[] = [];
  readonly #tools = new Map<string, number>();
  #characters = 0;

  add(event: TurnEvent, directory: string): void {
    this.version++;
    const steps = this.#steps;
    const last = steps.at(-1);
    if (event.kind === "tool-ended") this.#endTool(event.id, event.failed ? "failed" : "done");
    else if (steps.length >= MAX_STEPS || this.#characters >= MAX_CHARACTERS) return;
    else if (event.kind === "text-started") steps.push({ kind: "text", text: "" });
    else if (event.kind === "tool-started") {
      this.#tools.set(event.id, steps.length);
      const { kind } = event.call;
      const asks = kind === "question" || kind === "plan" ? kind : undefined;
      steps.push({ kind: "tool", ...toolLabel(event.call, directory), state: "running", asks });
    } else if (last?.kind === "text" && event.kind === "text-dropped") steps.pop();
    else if (last?.kind === "text" && event.kind === "text") {
      this.#characters += event.text.length;
      steps[steps.length - 1] = { kind: "text", text: (last.text + event.text).slice(0, LIMITS.messageCharacters) };
    }
  }

  get usedTools(): boolean {
    return this.#tools.size > 0;
  }

  now(): Step[] {
    return this.#steps.map((step) => {
      if (step.kind === "tool") return step;
      const text = storable(step.text);
      return text === step.text ? step : { ...step, text };
    });
  }

  /** For the stored message. The text that became the answer is not repeated. */
  trail(answered: boolean): Step[] {
    const steps = this.now();
    if (answered && steps.at(-1)?.kind === "text") steps.pop();
    return steps
      .filter((step) => step.kind === "tool" || step.text.trim())
      .map((step) => (step.kind === "tool" && step.state === "running" ? { ...step, state: "failed" } : step));
  }

  #endTool(id: string, state: "done" | "failed"): void {
    const index = this.#tools.get(id) ?? -1;
    const step = this.#steps[index];
    if (step?.kind === "tool") this.#steps[index] = { ...step, state };
  }
}

/** A call as one row of the room's margin. Where the project and the home lie is the owner's business. */
function toolLabel({ title, subject }: ToolCall, directory: string): { tool: string; label: string } {
  const label = subject.replaceAll(`${directory}/`, "").replaceAll(directory, ".").replaceAll(`${homedir()}/`, "~/");
  return { tool: oneLine(title), label: oneLine(label) };
}

function oneLine(text: string): string {
  const line = text.trim().replace(/\s+/g, " ");
  return storable(line.length > MAX_LABEL_CHARACTERS ? `${line.slice(0, MAX_LABEL_CHARACTERS - 1)}…` : line);
}
