import type { ModelRequest } from "./request.ts";

export type ReplyBlock =
  | { kind: "text"; text: string; wordDelayMs: number }
  | { kind: "thinking"; text: string }
  | { kind: "tool"; name: string; input: Record<string, unknown> }
  /** Holds the stream open at this point until the promise settles. */
  | { kind: "pause"; until: Promise<unknown> }
  /** Ends the reply for this reason, in place of the usual one. */
  | { kind: "stop"; reason: "max_tokens" | "refusal" }
  /** Cuts the connection at this point. */
  | { kind: "drop" };

export interface ApiFailure {
  status: number;
  type: string;
  message: string;
  headers?: Record<string, string>;
}

/** Stands in for the model: given a request, says what comes back. */
export type Script = (request: ModelRequest) => ReplyBlock[] | ApiFailure | Promise<ReplyBlock[] | ApiFailure>;

export function say(text: string, wordDelayMs = 0): ReplyBlock {
  return { kind: "text", text, wordDelayMs };
}

export function think(text: string): ReplyBlock {
  return { kind: "thinking", text };
}

export function call(name: string, input: Record<string, unknown> = {}): ReplyBlock {
  return { kind: "tool", name, input };
}

export function stopFor(reason: "max_tokens" | "refusal"): ReplyBlock {
  return { kind: "stop", reason };
}

export function dropConnection(): ReplyBlock {
  return { kind: "drop" };
}

export function pause(until: Promise<unknown>): ReplyBlock {
  return { kind: "pause", until };
}
