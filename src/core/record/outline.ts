import { type Part, RECORD_LIMITS } from "../../protocol/parts.ts";
import { storable } from "../../protocol/values.ts";

const MAX_LABEL_CHARACTERS = 200;
const FULL = "The record is full, so later steps are not in it";

export type NewPart = Pick<Part, "kind" | "label"> & Partial<Part>;

/** The parts of one turn or task, and which of them the hub lacks. A part that changes is replaced, never altered. */
export class Outline {
  readonly #parts: Part[] = [];
  readonly #unsent = new Set<number>();

  get parts(): readonly Part[] {
    return this.#parts;
  }

  /** Gives its position, or nothing once the record is full. It is `running` unless it says otherwise. */
  add(given: NewPart): number | undefined {
    const position = this.#parts.length;
    if (position === RECORD_LIMITS.parts) return undefined;
    const isLast = position === RECORD_LIMITS.parts - 1;
    const fields: NewPart = isLast ? { kind: "notice", label: FULL, state: "done" } : given;
    const startedAt = new Date().toISOString();
    const start = { id: `p${position}`, parentId: null, position, revision: 0, state: "running", startedAt } as const;
    this.#put({ ...start, ...fields, label: oneLine(fields.label) });
    return isLast ? undefined : position;
  }

  change(position: number | undefined, fields: Partial<Part>): void {
    const before = this.#parts[position ?? -1];
    if (!before) return;
    const ending = before.state === "running" && (fields.state ?? "running") !== "running";
    const endedAt = ending ? new Date().toISOString() : before.endedAt;
    const label = oneLine(fields.label ?? before.label);
    this.#put({ ...before, endedAt, ...fields, label, revision: before.revision + 1 });
  }

  /** Whatever still runs did not finish. */
  close(): void {
    for (const { position, state, kind } of this.#parts)
      if (state === "running")
        this.change(position, { state: kind === "tool" ? "failed" : "done", hasOutput: undefined });
  }

  unsent(most = Infinity): Part[] {
    return [...this.#unsent].slice(0, most).map((position) => this.#parts[position] as Part);
  }

  /** One that has changed again since it was sent stays unsent. */
  acknowledge(sent: readonly Part[]): void {
    for (const part of sent) if (this.#parts[part.position] === part) this.#unsent.delete(part.position);
  }

  #put(part: Part): void {
    this.#parts[part.position] = part;
    this.#unsent.add(part.position);
  }
}

export function oneLine(text: string): string {
  const line = text.trim().replace(/\s+/g, " ");
  return storable(line.length > MAX_LABEL_CHARACTERS ? `${line.slice(0, MAX_LABEL_CHARACTERS - 1)}…` : line);
}
