import type { MirrorDatabase } from "./tables.ts";

/** Something outside that keeps up with a log, one durable cursor at a time: a webhook, or a peer in one direction. */
export interface Follower {
  id: string;
  /** Whether a step would find anything to do. Asked first, so that an idle follower writes nothing. */
  isBehind(cursor: string): Promise<boolean>;
  /** Does a little, in under a minute. If it throws, the step is tried again later from the same cursor. */
  step(cursor: string, stopped: AbortSignal): Promise<Progress>;
  onFailure(error: Error, failures: number): void | Promise<void>;
}

export interface Progress {
  cursor: string;
  /** How long to leave before the next step. */
  restMs?: number;
}

const LEASE_MS = 90_000;
const MAX_BACKOFF_STEPS = 8;

/** Runs followers. Each step is claimed in the database first, so among several processes just one takes it. */
export class Followers {
  readonly #database: MirrorDatabase;
  readonly #retryMs: number;
  readonly #running = new Map<string, Promise<void>>();
  readonly #stopped = new AbortController();

  constructor(database: MirrorDatabase, retryMs: number) {
    this.#database = database;
    this.#retryMs = retryMs;
  }

  /** Starts each follower that is due. One that is slow or failing delays no other. */
  async start(followers: Follower[], report: (error: Error) => void): Promise<void> {
    if (followers.length === 0) return;
    const due = this.#database.read
      .selectFrom("seal_followers")
      .select(["id", "cursor"])
      .where("due_at", "<=", Date.now());
    const cursors = new Map((await due.execute()).map(({ id, cursor }) => [id, cursor]));
    for (const follower of followers) {
      const cursor = cursors.get(follower.id);
      if (cursor === undefined || this.#running.has(follower.id)) continue;
      const run = this.#follow(follower, cursor).catch(report);
      this.#running.set(
        follower.id,
        run.finally(() => this.#running.delete(follower.id)),
      );
    }
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await Promise.all(this.#running.values());
  }

  async #follow(follower: Follower, start: string): Promise<void> {
    const { signal } = this.#stopped;
    let cursor = start;
    while (!signal.aborted && (await follower.isBehind(cursor))) {
      const claim = await this.#claim(follower.id);
      if (!claim) return;
      try {
        const { restMs = 0, ...progress } = await follower.step(claim.cursor, signal);
        cursor = progress.cursor;
        await this.#release(follower.id, claim.due_at, { cursor, failures: 0, due_at: Date.now() + restMs });
        if (restMs > 0) return;
      } catch (error) {
        const failures = claim.failures + (signal.aborted ? 0 : 1);
        const backoff = signal.aborted ? 0 : this.#retryMs * 2 ** Math.min(failures - 1, MAX_BACKOFF_STEPS);
        await this.#release(follower.id, claim.due_at, { failures, due_at: Date.now() + backoff });
        if (!signal.aborted) await follower.onFailure(error as Error, failures);
        return;
      }
    }
  }

  #claim(id: string): Promise<{ cursor: string; failures: number; due_at: number } | undefined> {
    return this.#database.write(({ db }) =>
      db
        .updateTable("seal_followers")
        .set({ due_at: Date.now() + LEASE_MS })
        .where("id", "=", id)
        .where("due_at", "<=", Date.now())
        .returning(["cursor", "failures", "due_at"])
        .executeTakeFirst(),
    );
  }

  /** Changes nothing if the lease ran out and another process has taken over. */
  async #release(
    id: string,
    lease: number,
    state: { cursor?: string; failures: number; due_at: number },
  ): Promise<void> {
    await this.#database.write(({ db }) =>
      db.updateTable("seal_followers").set(state).where("id", "=", id).where("due_at", "=", lease).execute(),
    );
  }
}
