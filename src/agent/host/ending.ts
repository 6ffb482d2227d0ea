import type { TurnEnding } from "../../protocol/host.ts";
import type { Outcome } from "../../runtime/runtime.ts";
import { splitAnswer } from "../delivery/split-answer.ts";
import type { HostSettings } from "./options.ts";
import type { Request } from "./request.ts";

export function isVerbose(verbosity: HostSettings["turnVerbosity"], memberCount: number): boolean {
  return verbosity === "auto" ? memberCount <= 2 : verbosity === "verbose";
}

export function notice(text: string): TurnEnding {
  return { kind: "notice", parts: splitAnswer(text), trail: [] };
}

/** Silence is only ever chosen: a turn that ends with no text says so. */
export function answer(text: string, request: Request, silent: boolean): TurnEnding {
  const parts = silent ? [] : splitAnswer(text);
  if (silent || parts.length > 0 || request.kind === "report") return { kind: "turn_complete", parts, trail: [] };
  const said = request.kind === "command" ? `/${request.name} is done.` : "The turn ended with nothing to say.";
  return { ...notice(said), outcome: "answered" };
}

/** Whether the API would turn down any later request that held this one. */
export function wouldFailAgain(outcome: Outcome): boolean {
  return isRefused(outcome) || (outcome.kind === "failed" && outcome.cause === "prompt-too-long");
}

function isRefused(outcome: Outcome): boolean {
  return outcome.kind === "failed" && (outcome.cause === "refusal" || outcome.cause === "spending-cap");
}

/**
 * Whether the session may go on from this turn. If not it goes back to the one before, since the runtime would send an
 * unanswered request again. The owner keeps a stopped turn's work, to say "go on", and a session that runs their jobs.
 * Others' stopped work could be someone else's next.
 */
export function isKept(outcome: Outcome, startedByOwner: boolean, runsJobs: boolean): boolean {
  if (outcome.kind === "answered") return true;
  const broken = isRefused(outcome) || (outcome.kind === "failed" && outcome.cause === "crashed");
  return startedByOwner && !broken && (outcome.modelReplied || runsJobs);
}
