import { setMaxListeners } from "node:events";
import type { Setup } from "../../protocol/agents.ts";
import type { RoomSettings, Turn, TurnEnding } from "../../protocol/host.ts";
import type { Session } from "../../runtime/session.ts";
import type { Outcome, Prompt, Tuning } from "../../runtime/types.ts";
import { ActiveTurn } from "./active-turn.ts";
import type { HostContext } from "./context.ts";
import { answer, isKept, isVerbose, notice } from "./ending.ts";
import { fetchHistory } from "./history.ts";
import { startLiveFeed } from "./live-feed.ts";
import { failure, noticeFor, TurnProblem } from "./notices.ts";
import { openSession } from "./open-session.ts";
import { promptParts } from "./prompt.ts";
import { type Request, readRequest } from "./request.ts";
import type { Room } from "./room.ts";
import type { RoomState } from "./room-state.ts";
import { Steps } from "./steps.ts";
import { isFromOwner, onlyOwnerReads } from "./turn-people.ts";
import { chosenSetup } from "./workspace/place.ts";

const REMEMBERED_SILENCES = 50;

/** One turn, from its message to its ending. */
export class TurnRun {
  readonly turn: Turn;
  /** Set while the model is at work. Outside that time every tool call is refused. */
  active: ActiveTurn | undefined;
  session: Session | undefined;
  steps: Steps | undefined;
  /** What must be on disk before the reply is sent: the session and, under a daily limit, the cost. */
  saving: Promise<unknown> | undefined;
  charging: Promise<void> | undefined;
  costUsd = 0;
  readonly #host: HostContext;
  readonly #room: Room;
  readonly #stop = new AbortController();
  #settings: RoomSettings;
  #planning = false;
  #leftUsd = Infinity;

  constructor(host: HostContext, room: Room, turn: Turn) {
    setMaxListeners(0, this.#stop.signal);
    this.#host = host;
    this.#room = room;
    this.turn = turn;
    this.#settings = turn.settings;
  }

  /** `reason` is what the room is told. */
  stop(reason: string): void {
    this.#stop.abort(new TurnProblem(reason));
    if (this.active) this.session?.stop();
  }

  /** A new model, thinking level or mode takes effect at once. If it cannot, the turn does not go on under the old. */
  async follow(settings: RoomSettings): Promise<void> {
    if (settings.beganAtSeq !== this.#settings.beganAtSeq) return;
    try {
      const before = this.#setup();
      const after = chosenSetup(this.#host, settings);
      this.#settings = settings;
      const modeChanged = before.permissionMode !== after.permissionMode;
      if (this.active) await this.session?.tune(this.#tuning(modeChanged ? after.permissionMode : undefined));
    } catch (err) {
      this.#host.options.log.warn({ err }, "A setup could not be applied");
      this.stop("The new setup could not be applied, so the turn was stopped.");
    }
  }

  /** Never rejects: whatever goes wrong becomes a notice. */
  async run(): Promise<TurnEnding> {
    const { link, options } = this.#host;
    try {
      return await this.#converse();
    } catch (caught) {
      const { aborted, reason } = this.#stop.signal;
      const error = (aborted ? reason : caught) as TurnProblem;
      if (!aborted) options.log.warn(`A turn did not finish. ${error.message} ${error.detail ?? ""}`.trim());
      return notice(noticeFor(error, onlyOwnerReads(this.turn, link.agent)), this.#trail(false));
    }
  }

  async #converse(): Promise<TurnEnding> {
    const { turn } = this;
    const host = this.#host;
    const { agent } = host.link;
    const { signal } = this.#stop;
    const fromOwner = isFromOwner(turn, agent);
    const request = readRequest(turn.message.text, {
      handle: agent.handle,
      // The model can set a wakeup, and must not reach the owner's commands that way.
      commands: turn.message.wakeup ? [] : host.descriptor.commands,
      fromOwner,
    });
    this.#leftUsd = await host.budget.admit(turn);
    this.#planning = request.kind === "plan";
    const { state, directory } = await this.#room.settle(turn, signal);
    const mode = (): Setup["permissionMode"] => this.#setup().permissionMode;
    const active = new ActiveTurn(host, { turn, directory, rules: state.rules, mode, signal });
    const name = this.#room.sessionName(fromOwner);
    const conversation = fromOwner ? state.owner : state.guest;
    signal.throwIfAborted();
    const session =
      (await host.sessions.take(name)) ??
      (await openSession({
        first: active,
        running: this.#room.runningTurn,
        conversation,
        beganAtSeq: state.beganAtSeq,
        tuning: this.#tuning(mode()),
      }));
    this.session = session;

    let reusable = true;
    try {
      const outcome = await this.#prompt(session, active, await this.#compose(active, request, state));
      const kept = isKept(outcome, fromOwner);
      // A new process picks up a login that was made meanwhile.
      reusable = kept && outcome.kind !== "failed";
      if (kept) remember(state, active, outcome, request);
      this.costUsd = outcome.costUsd;
      this.charging = host.budget.charge(turn, outcome.costUsd);
      this.saving = Promise.all([this.#room.save(), this.#leftUsd < Infinity && this.charging]);
      if (outcome.kind === "failed") throw failure(outcome.cause, outcome.detail, host.runtime.loginCommand);
      if (outcome.kind === "stopped") throw new TurnProblem("Claude Code ended this turn early.");
      return answer(outcome.text, request, active.silent, this.#trail(true));
    } finally {
      host.sessions.put(name, session);
      if (!reusable) host.sessions.close(name);
    }
  }

  async #compose(active: ActiveTurn, request: Request, state: RoomState): Promise<Prompt> {
    if (request.kind === "command") return { slashCommand: request.text };
    const { seenSeq } = active.startedByOwner ? state.owner : state.guest;
    const gap = { agentId: active.agent.id, turn: this.turn, seenSeq, unansweredSeqs: state.unansweredSeqs };
    const history = await fetchHistory(this.#host.link, gap, this.#stop.signal);
    return { parts: await promptParts(active, request.text, history) };
  }

  async #prompt(session: Session, active: ActiveTurn, prompt: Prompt): Promise<Outcome> {
    for (let applied: RoomSettings | undefined; applied !== this.#settings; ) {
      applied = this.#settings;
      await session.tune(this.#tuning(this.#setup().permissionMode));
      // Entered from the room's mode, which is where an approved plan returns to.
      if (this.#planning) await session.tune(this.#tuning("plan"));
    }
    this.#stop.signal.throwIfAborted();
    const steps = new Steps(active.facts.directory);
    const endFeed = this.#verbose ? startLiveFeed(this.#host.link.hub, this.turn.id, steps) : undefined;
    this.steps = steps;
    this.active = active;
    const meter = this.#host.budget.meter(session, this.#leftUsd, (reason) => this.active && this.stop(reason));
    const outcome = await session.run(prompt, (event) => {
      steps.add(event);
      if (event.kind === "tool-ended") meter();
    });
    this.active = undefined;
    endFeed?.();
    return outcome;
  }

  #setup(): Setup {
    return chosenSetup(this.#host, this.#settings);
  }

  /** With no mode given, the session stays in the one it is in. */
  #tuning(permissionMode?: Setup["permissionMode"]): Tuning {
    const { model, thinkingLevel } = this.#setup();
    const current = this.session?.observed.permissionMode as Setup["permissionMode"];
    // In dontAsk the runtime would refuse a guest even the room's attachments, so `permit` does the refusing.
    const refusesItself = permissionMode === "dontAsk" && !isFromOwner(this.turn, this.#host.link.agent);
    return { model, thinkingLevel, permissionMode: refusesItself ? "default" : (permissionMode ?? current) };
  }

  get #verbose(): boolean {
    return isVerbose(this.#host.options.turnVerbosity, this.turn.room.members.length);
  }

  #trail(answered: boolean): TurnEnding["trail"] {
    return (this.#verbose && this.steps?.trail(answered)) || [];
  }
}

function remember(state: RoomState, active: ActiveTurn, { checkpoint }: Outcome, request: Request): void {
  const { seq } = active.turn.message;
  const side = active.startedByOwner ? "owner" : "guest";
  const toldHistory = request.kind !== "command" || !checkpoint;
  state[side] = { checkpoint, seenSeq: toldHistory ? Math.max(seq, state[side].seenSeq) : state[side].seenSeq };
  if (active.silent) state.unansweredSeqs = [...state.unansweredSeqs, seq].slice(-REMEMBERED_SILENCES);
}
