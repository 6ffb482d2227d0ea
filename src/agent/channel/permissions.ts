import { refusal } from "../../core/cards.ts";
import { readCall } from "../../runtime/claude/calls.ts";
import type { Permission } from "../../runtime/runtime.ts";
import { summaryOf } from "../approvals/preview.ts";
import type { AgentLink } from "../link.ts";
import type { Conversations } from "./conversations.ts";
import type { PermissionPrompt } from "./prompts.ts";

const MAX_OPEN_CARDS = 20;
/** The hub expires a card. This is for when the hub cannot be reached to say so. */
const GRACE_MS = 5_000;
const WITHDRAWN = "The terminal session is no longer waiting for this.";

/** The channel's own tool, under the names that `canon setup` and the plugin give it. It only answers a room. */
const OWN_REPLY = new Set(["mcp__canon-channel__reply", "mcp__plugin_canon_canon-channel__reply"]);
/** These want an answer, not a yes or a no. */
const TERMINAL_ONLY = new Set(["AskUserQuestion", "ExitPlanMode"]);

/** Puts a terminal session's permission prompts to the owner, and keeps the session rules that they add. */
export class Permissions {
  readonly #link: AgentLink;
  readonly #conversations: Conversations;
  readonly #timeoutSeconds: number;
  readonly #rules = new Set<string>();
  readonly #waiting = new Set<AbortController>();

  constructor(link: AgentLink, conversations: Conversations, timeoutSeconds: number) {
    this.#link = link;
    this.#conversations = conversations;
    this.#timeoutSeconds = timeoutSeconds;
  }

  /** `undefined` leaves the prompt to the terminal. When `gone` aborts, the card is withdrawn. */
  async decide(prompt: PermissionPrompt, gone?: AbortSignal): Promise<Permission | undefined> {
    const { tool, directory, preview } = prompt;
    if (OWN_REPLY.has(tool)) return { allow: true };
    const { guest } = this.#conversations;
    const rule = guest ? undefined : prompt.rule;
    const ruleKey = JSON.stringify([prompt.session, rule]);
    if (rule && this.#rules.has(ruleKey)) return { allow: true };
    const roomId = TERMINAL_ONLY.has(tool) ? undefined : await this.#conversations.ownersRoom();
    if (!roomId || gone?.aborted || this.#waiting.size >= MAX_OPEN_CARDS) return undefined;

    const waiting = new AbortController();
    const withdraw = (): void => waiting.abort();
    const timer = setTimeout(withdraw, this.#timeoutSeconds * 1000 + GRACE_MS);
    gone?.addEventListener("abort", withdraw);
    this.#waiting.add(waiting);
    const summary = [
      summaryOf(readCall(tool, {})).slice(0, 100),
      !prompt.isWhole && "perhaps not shown in full",
      guest && `after a message from @${guest.handle}`,
    ];
    const result = await this.#link.ask(
      {
        roomId,
        answerer: "owner",
        summary: summary.filter(Boolean).join(", "),
        details: { kind: "approval", tool, directory, preview, sessionRules: rule ? [rule] : [], offersReads: false },
        expiresInSeconds: this.#timeoutSeconds,
      },
      { signal: waiting.signal, withdrawal: WITHDRAWN },
    );
    this.#waiting.delete(waiting);
    clearTimeout(timer);
    const decision = result.answer?.decision;
    // Otherwise the rule would answer when the call is asked about again.
    if (rule && decision === "allow_session" && (await prompt.stillHolds?.()) !== false) this.#rules.add(ruleKey);
    return decision === "allow" || decision === "allow_session" ? { allow: true } : refusal(result);
  }

  /** Claude Code does not say when a prompt is answered in the terminal. That the session has gone on is the only sign. */
  withdrawAll(): void {
    for (const waiting of this.#waiting) waiting.abort();
  }
}
