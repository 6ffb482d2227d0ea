import { join } from "node:path";
import { WORK_FOLDERS } from "../../local/private-files.ts";
import type { PermissionMode } from "../../protocol/agents.ts";
import type { AgentCardDetails, Question } from "../../protocol/cards.ts";
import type { Turn } from "../../protocol/host.ts";
import type { CardResult } from "../approvals/cards.ts";
import type { SessionRule } from "../approvals/session-rules.ts";
import type { AgentAccount } from "../link.ts";
import type { VerbContext } from "../verbs/verb.ts";
import type { HostContext } from "./context.ts";
import { isFromOwner, onlyOwnerReads, putCard } from "./turn-people.ts";
import { chosenSetup } from "./workspace/place.ts";

export interface TurnFacts {
  turn: Turn;
  directory: string;
  /** The owner's session rules in this room. A new one is pushed here. */
  rules: SessionRule[];
  /** The room's permission mode, which the owner can change while the turn runs. */
  mode(): PermissionMode;
  signal: AbortSignal;
}

/** A running turn, as its tool calls and verbs see it. */
export class ActiveTurn {
  readonly host: HostContext;
  readonly facts: TurnFacts;
  readonly turn: Turn;
  readonly agent: AgentAccount;
  readonly startedByOwner: boolean;
  readonly onlyOwnerReads: boolean;
  readonly mediaFolder: string;
  /** Whose deny and ask rules apply. A worktree lacks those that the project has not committed. */
  readonly restrictedBy: string[];
  readsAllowed = false;
  silent = false;

  constructor(host: HostContext, facts: TurnFacts) {
    this.host = host;
    this.facts = facts;
    this.turn = facts.turn;
    this.agent = host.link.agent;
    this.startedByOwner = isFromOwner(this.turn, this.agent);
    this.onlyOwnerReads = onlyOwnerReads(this.turn, this.agent);
    const folder = encodeURIComponent(`${this.agent.id}-${this.turn.room.id}`);
    this.mediaFolder = join(host.options.home, WORK_FOLDERS.media, folder);
    this.restrictedBy = [facts.directory, chosenSetup(host, this.turn.settings).project.path];
  }

  putCard(
    answerer: "owner" | "starter",
    summary: string,
    details: AgentCardDetails,
    signal: AbortSignal = this.facts.signal,
  ): Promise<CardResult> {
    return putCard(this.host, this.turn, { answerer, summary, details }, signal);
  }

  /** Throws the reason if there are no answers. */
  async ask(questions: Question[], signal?: AbortSignal): Promise<Record<string, string>> {
    const result = await this.putCard("starter", "Answer a question", { kind: "question", questions }, signal);
    if (result.answer?.answers && result.answer.decision !== "deny") return result.answer.answers;
    throw new Error(result.answer ? `The question was skipped. ${result.answer.feedback ?? ""}`.trim() : result.reason);
  }

  verbContext(): VerbContext {
    const { turn, agent, mediaFolder } = this;
    const { directory, signal } = this.facts;
    return {
      hub: this.host.link.hub,
      agent,
      turn,
      directory,
      mediaFolder,
      signal,
      ask: (questions) => this.ask(questions),
      staySilent: () => {
        this.silent = true;
      },
    };
  }
}
