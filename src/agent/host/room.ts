import { api } from "../../client/index.ts";
import type { RoomSettings, Turn } from "../../protocol/host.ts";
import { storable } from "../../protocol/values.ts";
import { describeRule } from "../approvals/session-rules.ts";
import type { ActiveTurn } from "./active-turn.ts";
import type { HostContext } from "./context.ts";
import { HOST_STOPPED, STOPPED } from "./notices.ts";
import { freshState, type RoomState, readRoomState, saveRoomState } from "./room-state.ts";
import { TurnRun } from "./turn-run.ts";
import { fits, preparePlace } from "./workspace/place.ts";
import { currentBranch } from "./workspace/review.ts";

/** The agent in one room: it runs the room's turns one at a time, and keeps its place and sessions. */
export class Room {
  readonly #host: HostContext;
  readonly #id: string;
  /** What the hub said while we were still starting the turn. */
  #early: { stopped: string[]; settings?: RoomSettings } | undefined;
  #state: RoomState | undefined;
  #run: TurnRun | undefined;
  #working: Promise<void> | undefined;
  #wanted = false;
  #closed = false;
  #latestBeginning = 0;
  #branch: string | undefined;
  #toolsRevision = 0;

  constructor(host: HostContext, id: string) {
    this.#host = host;
    this.#id = id;
  }

  readonly runningTurn = (): ActiveTurn | undefined => this.#run?.active;

  /** A turn may be waiting. */
  wake(): void {
    this.#wanted = true;
    this.#working ??= this.#work();
  }

  stop(turnId: string): void {
    if (this.#run?.turn.id === turnId) this.#run.stop(STOPPED);
    else this.#early?.stopped.push(turnId);
  }

  follow(settings: RoomSettings): void {
    this.#latestBeginning = settings.beganAtSeq;
    if (this.#run) void this.#run.follow(settings);
    else if (this.#early) this.#early.settings = settings;
  }

  /** Resolves once the running turn, if any, has been told to the room or saved. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#run?.stop(HOST_STOPPED);
    await this.#working;
  }

  sessionName(forOwner: boolean): string {
    return `${this.#id} ${forOwner ? "owner" : "guest"}`;
  }

  /** Where the room works under these settings, if it has worked there yet. */
  async directory(settings: RoomSettings): Promise<string | undefined> {
    const place = (await this.#load())?.place;
    return place && fits(place, this.#host, settings) ? place.directory : undefined;
  }

  /** Prepares the place for a turn. A new session or another place ends the sessions that were there. */
  async settle(turn: Turn, signal: AbortSignal): Promise<{ state: RoomState; directory: string }> {
    const { settings } = turn;
    await this.#rediscoverTools(signal);
    const known = await this.#load();
    const stays = known?.place && fits(known.place, this.#host, settings) ? known.place : undefined;
    if (known && stays && known.beganAtSeq === settings.beganAtSeq) return { state: known, directory: stays.directory };
    this.#closeSessions();
    const place = stays ?? (await preparePlace(this.#host, turn, signal));
    const goesOn = known?.beganAtSeq === settings.beganAtSeq && known.place?.directory === place.directory;
    this.#state = { ...(goesOn ? known : freshState(settings.beganAtSeq)), place };
    this.#branch = undefined;
    // A crash must not undo a fallback, or the room's work would be left behind in the project.
    if (place.executionMode === "worktree") await this.save();
    return { state: this.#state, directory: place.directory };
  }

  async save(): Promise<void> {
    if (!this.#state) return;
    await saveRoomState(this.#host.link.folder, this.#id, this.#state).catch((err: unknown) => {
      this.#host.options.log.error({ err }, "A room's session could not be saved, and would resume at an earlier turn");
    });
  }

  /** A session lists its tools once. Closing it loses nothing, since the next one resumes it. */
  async #rediscoverTools(signal: AbortSignal): Promise<void> {
    const revision = await this.#host.mounts.revision(signal);
    if (revision !== this.#toolsRevision) this.#closeSessions();
    this.#toolsRevision = revision;
  }

  #closeSessions(): void {
    for (const forOwner of [true, false]) this.#host.sessions.close(this.sessionName(forOwner));
  }

  async #load(): Promise<RoomState | undefined> {
    this.#state ??= await readRoomState(this.#host.link.folder, this.#id);
    return this.#state;
  }

  async #work(): Promise<void> {
    while (this.#wanted && !this.#closed) {
      this.#wanted = false;
      await this.#host.sessions
        .whenFree(() => this.#runNext())
        .catch((err: unknown) => this.#closed || this.#host.options.log.warn({ err }, "The hub refused a turn"));
    }
    this.#working = undefined;
  }

  async #runNext(): Promise<void> {
    const { link } = this.#host;
    if (this.#closed) return;
    this.#early = { stopped: [] };
    const early = this.#early;
    const turn = await link.nextTurn(this.#id).finally(() => {
      this.#early = undefined;
    });
    if (!turn) return;
    const run = new TurnRun(this.#host, this, turn);
    this.#run = run;
    if (early.settings) void run.follow(early.settings);
    if (this.#closed) run.stop(HOST_STOPPED);
    if (early.stopped.includes(turn.id)) run.stop(STOPPED);
    const ending = await run.run();
    this.#run = undefined;
    if ((await link.endTurn(turn.id, ending, run.saving)) > 0) this.#wanted = true;
    await run.charging;
    const { budget, mounts } = this.#host;
    const aftermath = [this.#report(run), run.costUsd > 0 && budget.settle(turn), mounts.tellOwner()];
    void Promise.all(aftermath).catch((err: unknown) =>
      this.#host.options.log.debug({ err }, "A session went unreported"),
    );
  }

  async #report({ session, steps }: TurnRun): Promise<void> {
    const state = this.#state;
    if (!session || !state?.place) return;
    const { directory, worktree } = state.place;
    const context = session.alive ? await session.contextUsage().catch(() => null) : null;
    if (this.#branch === undefined || steps?.usedTools) this.#branch = (await currentBranch(directory)) ?? "";
    if (this.#latestBeginning > state.beganAtSeq) return;
    const details = {
      directory,
      worktree,
      branch: this.#branch || null,
      sessionId: state.owner.checkpoint?.sessionId ?? null,
      observedModel: session.observed.model ?? null,
      observedPermissionMode: session.observed.permissionMode ?? null,
      sessionRules: state.rules.map((rule) => storable(describeRule(rule))),
    };
    await this.#host.link.hub.call(api.reportSession, { params: { id: this.#id }, body: { context, details } });
  }
}
