import { create } from "zustand";
import { applyUpdate } from "../../protocol/live-turn.ts";
import type { Step } from "../../protocol/messages.ts";
import { onHubEvent } from "./events.ts";

const NO_STEPS: Step[] = [];

/** An agent runs one turn at a time in a room, so each new turn replaces the one before. */
const useLiveTurns = create<Record<string, { turnId: string; steps: Step[] }>>(() => ({}));

export function useLiveSteps(roomId: string, agentId: string, turnId: string | undefined): Step[] {
  return useLiveTurns((turns) => stepsOf(turns[`${roomId} ${agentId}`], turnId));
}

function stepsOf(turn: { turnId: string; steps: Step[] } | undefined, turnId: string | undefined): Step[] {
  return turn && turn.turnId === turnId ? turn.steps : NO_STEPS;
}

onHubEvent("turn.delta", ({ roomId, agentId, turnId, ...update }) => {
  const key = `${roomId} ${agentId}`;
  useLiveTurns.setState((turns) => ({ [key]: { turnId, steps: applyUpdate(stepsOf(turns[key], turnId), update) } }));
});
