import { setMaxListeners } from "node:events";
import { api } from "../../client/index.ts";
import type { Meter } from "../../core/meter.ts";
import { resumeOrStart } from "../../core/resume.ts";
import type { RoomSettings, Turn, TurnEnding } from "../../protocol/host.ts";
import { storable } from "../../protocol/values.ts";
import { describeRule } from "../../runtime/rules.ts";
import type { Outcome, Prompt, Session } from "../../runtime/runtime.ts";
import type { VerbContext } from "../verbs/verb.ts";
import type { HostContext } from "./context.ts";
import { answer, isKept, isVerbose, notice } from "./ending.ts";
import { fetchHistory } from "./history.ts";
import { startLiveFeed } from "./live-feed.ts";
import { failure, noticeFor, TurnProblem, USED_UP } from "./notices.ts";
import { promptParts } from "./prompt.ts";
import { type Request, readRequest } from "./request.ts";
import type { RoomMemory, Side } from "./room-memory.ts";
import { sessionOptions, tuningFor } from "./session-options.ts";
import { Steps } from "./steps.ts";
import { TurnGate } from "./turn-gate.ts";
import { isFromOwner, onlyOwnerReads, type TurnScope, turnScope } from "./turn-scope.ts";
import { chosenSetup } from "./workspace/place.ts";

/** One turn's life, from its message to its ending. The methods stand in the order in which they run. */
export class RunningTurn {
  readonly id: string;
  readonly #host: HostContext;
  readonly #memory: RoomMemory;
  readonly #turn: Turn;
  readonly #side: Side;
  readonly #meter: Meter;
  readonly #steps = new Steps();
  readonly #stop = new AbortController();
  /** The only copy of the room's model and permission mode. The gate reads it, and the session is tuned to it. */
  #settings: RoomSettings;
  /** Whether the owner has begun a new session since this turn started. */
  #outdated = false;
  /** Set while the model is at work. */
  #atWork: { session: Session; scope: TurnScope } | undefined;
  #silent = false;

  constructor(host: HostContext, memory: RoomMemory, turn: Turn) {
    setMaxListeners(0, this.#stop.signal);
    this.id = turn.id;
    this.#host = host;
    this.#memory = memory;
    this.#turn = turn;
    this.#settings = turn.settings;
    this.#side = isFromOwner(turn, host.link.agent) ? "owner" : "guest";
    this.#meter = host.budget.meterFor(turn);
  }

  /** Resolves once the ending is with the hub, with the number of turns that wait behind it. */
  async run(): Promise<number> {
    const { link, background, budget, mounts } = this.#host;
    const ending = await this.#converse().catch((error: unknown) => this.#noticeOf(error));
    const saving = Promise.all([this.#memory.save(), budget.isLimited && this.#meter.recorded]);
    const waiting = await link.endTurn(this.id, ending, saving);
    await this.#meter.recorded;
    if (this.#meter.spentUsd > 0) background.add(budget.announce(this.#turn), "A cost went unreported", "debug");
    background.add(mounts.tellOwner(), "The owner could not be told of an MCP server's state");
    return waiting;
  }

  async #converse(): Promise<TurnEnding> {
    const [host, turn, { signal }] = [this.#host, this.#turn, this.#stop];
    const request = readRequest(turn.message.text, {
      handle: host.link.agent.handle,
      // The model can set a wakeup, and must not reach the owner's commands that way.
      commands: turn.message.wakeup ? [] : host.descriptor.commands,
      fromOwner: this.#side === "owner",
    });
    const { reached } = await this.#meter.allowance();
    if (reached) throw new TurnProblem(`${reached} This did not run.`);
    const { directory, worktree, moved } = await this.#memory.enter(turn, signal);
    if (moved) host.sessions.closeRoom(turn.room.id);
    const scope = turnScope({ host, turn, directory, signal, setup: () => chosenSetup(host, this.#settings) });

    const key = { roomId: turn.room.id, side: this.#side, toolsRevision: await host.mounts.revision(signal) };
    signal.throwIfAborted();
    const session = (await host.sessions.take(key)) ?? (await this.#openSession(scope));
    let reusable = true;
    try {
      const outcome = await this.#prompt(session, scope, request);
      const kept = isKept(outcome, scope.startedByOwner);
      if (kept) this.#remember(outcome, request);
      // A new process picks up a login that was made meanwhile.
      reusable = kept && outcome.kind !== "failed";
      host.background.add(this.#report(session, directory, worktree), "A session went unreported", "debug");
      if (outcome.limitReached) throw new TurnProblem(USED_UP);
      if (outcome.kind === "failed") throw failure(outcome.cause, outcome.detail, host.runtime.loginCommand);
      if (outcome.kind === "stopped") throw new TurnProblem("Claude Code ended this turn early.");
      return answer(outcome.text, request, this.#silent, this.#trail(true));
    } finally {
      host.sessions.put(key, session, reusable);
    }
  }

  /** A conversation that cannot be resumed starts cold, and is told the room's history instead. */
  async #openSession(scope: TurnScope): Promise<Session> {
    const { runtime, options } = this.#host;
    const resume = this.#memory.conversation(this.#side).checkpoint;
    const wanted = { ...(await sessionOptions(scope, this.#memory.rules)), resume };
    const { session, lost } = await resumeOrStart(runtime, wanted).catch((error: Error) => {
      throw new TurnProblem("Claude Code did not start, so nothing ran.", error.message);
    });
    if (lost) {
      options.log.warn({ err: lost }, "A session could not be resumed, so it starts cold");
      this.#memory.forget(this.#side);
    }
    return session;
  }

  async #prompt(session: Session, scope: TurnScope, request: Request): ReturnType<Meter["run"]> {
    const { hub, agent } = this.#host.link;
    const gate = new TurnGate(scope, this.#memory);
    const verbContext: VerbContext = {
      ...scope,
      hub,
      agent,
      ask: (questions) => gate.ask(questions, scope.signal),
      staySilent: () => {
        this.#silent = true;
      },
    };
    const prompt = await this.#compose(verbContext, request);
    for (let applied: RoomSettings | undefined; applied !== this.#settings; ) {
      applied = this.#settings;
      await session.tune(tuningFor(scope));
      // Entered from the room's mode, which is where an approved plan returns to.
      if (request.kind === "plan") await session.tune({ ...tuningFor(scope), permissionMode: "plan" });
    }
    scope.signal.throwIfAborted();

    const endFeed = this.#verbose ? startLiveFeed(hub, this.id, this.#steps) : undefined;
    this.#atWork = { session, scope };
    const outcome = await this.#meter.run(session, prompt, {
      screen: gate.screen,
      permit: gate.permit,
      onEvent: (event) => this.#steps.add(event, scope.directory),
      verbContext,
    });
    this.#atWork = undefined;
    endFeed?.();
    return outcome;
  }

  async #compose(context: VerbContext, request: Request): Promise<Prompt> {
    if (request.kind === "command") return { slashCommand: request.text };
    const { seenSeq } = this.#memory.conversation(this.#side);
    const gap = { agentId: context.agent.id, turn: this.#turn, seenSeq, unansweredSeqs: this.#memory.unansweredSeqs };
    const history = await fetchHistory(this.#host.link, gap, context.signal);
    return { parts: await promptParts(context, request.text, history, this.#host.options.sharedWork) };
  }

  /** `reason` is what the room is told. */
  stop(reason: string): void {
    this.#stop.abort(new TurnProblem(reason));
    this.#atWork?.session.stop();
  }

  /** A new model, thinking level or mode takes effect at once. If it cannot, the turn does not go on under the old. */
  async follow(settings: RoomSettings): Promise<void> {
    this.#outdated ||= settings.beganAtSeq > this.#settings.beganAtSeq;
    if (settings.beganAtSeq !== this.#settings.beganAtSeq) return;
    try {
      const before = chosenSetup(this.#host, this.#settings).permissionMode;
      const modeChanged = before !== chosenSetup(this.#host, settings).permissionMode;
      this.#settings = settings;
      if (!this.#atWork) return;
      // A turn that is planning goes on planning, unless it is the mode that changed.
      const { permissionMode, ...model } = tuningFor(this.#atWork.scope);
      await this.#atWork.session.tune(modeChanged ? { ...model, permissionMode } : model);
    } catch (err) {
      this.#host.options.log.warn({ err }, "A setup could not be applied");
      this.stop("The new setup could not be applied, so the turn was stopped.");
    }
  }

  #remember({ checkpoint }: Outcome, request: Request): void {
    const { seq } = this.#turn.message;
    const { seenSeq } = this.#memory.conversation(this.#side);
    const toldHistory = request.kind !== "command" || !checkpoint;
    this.#memory.remember(this.#side, { checkpoint, seenSeq: toldHistory ? Math.max(seq, seenSeq) : seenSeq });
    if (this.#silent) this.#memory.rememberSilence(seq);
  }

  async #report(session: Session, directory: string, worktree: boolean): Promise<void> {
    const context = session.alive ? await session.contextUsage().catch(() => null) : null;
    const details = {
      directory,
      worktree,
      branch: await this.#memory.branch(directory, this.#steps.usedTools),
      sessionId: this.#memory.conversation("owner").checkpoint?.sessionId ?? null,
      observedModel: session.observed.model ?? null,
      observedPermissionMode: session.observed.permissionMode ?? null,
      sessionRules: this.#memory.rules.map((rule) => storable(describeRule(rule))),
    };
    if (this.#outdated) return;
    const params = { id: this.#turn.room.id };
    await this.#host.link.hub.call(api.reportSession, { params, body: { context, details } });
  }

  /** Whatever went wrong becomes a notice. */
  #noticeOf(caught: unknown): TurnEnding {
    const { link, options } = this.#host;
    const { aborted, reason } = this.#stop.signal;
    const error = (aborted ? reason : caught) as TurnProblem;
    if (!aborted) options.log.warn(`A turn did not finish. ${error.message} ${error.detail ?? ""}`.trim());
    return notice(noticeFor(error, onlyOwnerReads(this.#turn, link.agent)), this.#trail(false));
  }

  get #verbose(): boolean {
    return isVerbose(this.#host.options.turnVerbosity, this.#turn.room.members.length);
  }

  #trail(answered: boolean): TurnEnding["trail"] {
    return this.#verbose ? this.#steps.trail(answered) : [];
  }
}
