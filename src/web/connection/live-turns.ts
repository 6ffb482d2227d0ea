import { create } from "zustand";
import { applyUpdate } from "../../protocol/live-turn.ts";
import type { Step } from "../../protocol/messages.ts";
import { onHubEvent } from "./events.ts";

interface LiveTurn {
  turnId: string;
  /** All that a host with no record shows of a running turn. */
  steps: Step[];
  /** A text part, ahead of its stored copy. */
  writing?: { partId: string; text: string };
}

const NO_STEPS: Step[] = [];

/** An agent runs one turn at a time in a room, so each new turn replaces the one before. */
const useLiveTurns = create<Record<string, LiveTurn>>(() => ({}));

export function useLiveSteps(roomId: string, agentId: string, turnId: string | undefined): Step[] {
  return useLiveTurns((turns) => ofTurn(turns[`${roomId} ${agentId}`], turnId)?.steps ?? NO_STEPS);
}

export function useLiveText(turnId: string, partId: string): string {
  return useLiveTurns((turns) => {
    const writing = Object.values(turns).find((turn) => turn.turnId === turnId)?.writing;
    return writing?.partId === partId ? writing.text : "";
  });
}

function ofTurn(turn: LiveTurn | undefined, turnId: string | undefined): LiveTurn | undefined {
  return turn?.turnId === turnId ? turn : undefined;
}

onHubEvent("turn.delta", ({ roomId, agentId, turnId, writing: partId, ...update }) => {
  const key = `${roomId} ${agentId}`;
  useLiveTurns.setState((turns) => {
    const before = ofTurn(turns[key], turnId);
    const { from, step } = update.changes.find(({ index }) => index === update.stepCount - 1) ?? {};
    const known = before?.writing?.partId === partId ? (before?.writing?.text ?? "") : "";
    const joins = partId && step?.kind === "text" && (from === 0 || from === known.length);
    const writing = joins ? { partId, text: known.slice(0, from) + step.text } : before?.writing;
    return { [key]: { turnId, steps: applyUpdate(before?.steps ?? NO_STEPS, update), writing } };
  });
});
