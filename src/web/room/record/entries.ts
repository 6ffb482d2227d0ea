import type { Card } from "../../../protocol/cards.ts";
import type { Step } from "../../../protocol/messages.ts";
import type { Part } from "../../../protocol/parts.ts";
import { counted } from "../../ui/words.ts";

const SHORTEST_RUN = 3;

/** One row of a record: a part, or a run of reads and searches that is folded into one. */
export type Entry = { part: Part; run?: undefined } | { part: Part; run: Part[]; label: string };

/** The rows for parts that have one parent. A read that failed, runs or was asked about keeps a row of its own. */
export function entriesOf(parts: readonly Part[]): Entry[] {
  const groups: Part[][] = [];
  for (const part of parts.filter(isShown)) {
    const last = groups.at(-1);
    if (last?.[0] && isLooking(last[0]) && isLooking(part)) last.push(part);
    else groups.push([part]);
  }
  return groups.flatMap((run): Entry[] =>
    run[0] && run.length >= SHORTEST_RUN
      ? [{ part: run[0], run, label: runLabel(run) }]
      : run.map((part) => ({ part })),
  );
}

function isShown({ kind, text, state }: Part): boolean {
  return kind !== "text" || state === "running" || Boolean(text?.trim());
}

function isLooking({ tool, state, cardId }: Part): boolean {
  return (tool?.kind === "read" || tool?.kind === "search") && state === "done" && !cardId;
}

function runLabel(run: Part[]): string {
  const reads = run.filter(({ tool }) => tool?.kind === "read");
  const files = new Set(reads.map(({ label }) => label)).size;
  const times = run.length - reads.length;
  const searched = `earched ${times === 1 ? "once" : counted(times, "time")}`;
  if (files === 0) return `S${searched}`;
  return `Read ${counted(files, "file")}${times > 0 ? `, s${searched}` : ""}`;
}

/** For a turn with no record. Each question and plan is one card, so those pair up in order. */
export function partsOfTrail(steps: readonly Step[], receipts: readonly Card[]): Part[] {
  const unplaced = {
    question: receipts.filter(({ kind }) => kind === "question"),
    plan: receipts.filter(({ kind }) => kind === "plan"),
  };
  return steps.map((step, position): Part => {
    const common = { id: `step${position}`, parentId: null, position, revision: 0, startedAt: "" };
    if (step.kind === "text") return { ...common, kind: "text", label: "", state: "done", text: step.text };
    const { tool: title, label, state, asks } = step;
    const cardId = asks && unplaced[asks].shift()?.id;
    return { ...common, kind: "tool", label, state, cardId, tool: { kind: asks ?? "other", title } };
  });
}
