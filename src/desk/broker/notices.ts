export const NOTICE = {
  readOnlyRefusal: 321,
  upstreamLost: 1100,
  restoredDataLost: 1101,
  restoredDataKept: 1102,
  portChanged: 1300,
  accountUnsubscribed: 2100,
  /** What a client hears in place of 1100 when it connects during an outage. */
  upstreamBroken: 2110,
} as const;

export interface Farm {
  name: string;
  kind: "market" | "history" | "definitions";
  status: "ok" | "idle" | "down";
}

const FARM_NOTICES: Record<number, Omit<Farm, "name">> = {
  2103: { kind: "market", status: "down" },
  2104: { kind: "market", status: "ok" },
  2105: { kind: "history", status: "down" },
  2106: { kind: "history", status: "ok" },
  2107: { kind: "history", status: "idle" },
  2108: { kind: "market", status: "idle" },
  2157: { kind: "definitions", status: "down" },
  2158: { kind: "definitions", status: "ok" },
};

/** The farm's name ends the message: "…is OK:usfarm", or "…upon demand.ushmds". */
export function farmFrom(message: string, code: number): Farm | undefined {
  const notice = FARM_NOTICES[code];
  return notice && { name: /(?::|demand\.)\s*([\w.]+)$/.exec(message)?.[1] ?? "unnamed", ...notice };
}
