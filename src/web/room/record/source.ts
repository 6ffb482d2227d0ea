import { createContext, type ReactNode, use } from "react";
import { create } from "zustand";
import type { Card } from "../../../protocol/cards.ts";
import type { Part, PartBody } from "../../../protocol/parts.ts";
import { LeaveEnd } from "../leave-end.ts";

/** A turn's or a task's record, as its rows need it. */
export interface Source {
  kind: "turn" | "task";
  id: string;
  parts: readonly Part[];
  /** Its machine is at work on it. Otherwise a part that is `running` never finished. */
  live: boolean;
  /** Absent for someone who may not read bodies. */
  fetchBody?(partId: string, query: { tail?: number }): Promise<PartBody>;
  cards?: readonly Card[];
  /** The message that was read at a `steer`. */
  drawSteer?(messageId: string): ReactNode;
}

export const SourceContext = createContext<Source>({ kind: "turn", id: "", parts: [], live: false });

/** Rows are unmounted as they scroll away, and when their turn ends, so what the reader opened is kept here. */
const useChoices = create<Record<string, boolean>>(() => ({}));

export function useOpen(name: string, byDefault = false): [boolean, () => void] {
  const key = `${use(SourceContext).id} ${name}`;
  const leaveEnd = use(LeaveEnd);
  const open = useChoices((choices) => choices[key]) ?? byDefault;
  function toggle(): void {
    if (!open) leaveEnd();
    useChoices.setState({ [key]: !open });
  }
  return [open, toggle];
}
