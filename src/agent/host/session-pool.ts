import PQueue from "p-queue";
import type { Session } from "../../runtime/session.ts";

/** The runtime processes of a host. At most `size` live at once, and each is closed when it has been idle for a while. */
export class SessionPool {
  readonly #size: number;
  readonly #idleMs: number;
  readonly #turns: PQueue;
  /** Longest idle first. */
  readonly #idle = new Map<string, { session: Session; timer: NodeJS.Timeout }>();
  readonly #closing = new Set<Promise<void>>();

  constructor(size: number, idleMs: number) {
    this.#size = size;
    this.#idleMs = idleMs;
    this.#turns = new PQueue({ concurrency: size });
  }

  /** Waits until one more turn may run. It may hold one session. */
  whenFree(turn: () => Promise<void>): Promise<void> {
    return this.#turns.add(turn);
  }

  /** Takes the idle session of that name. If there is none, makes room for a new one. */
  async take(name: string): Promise<Session | undefined> {
    const session = this.#remove(name);
    if (session?.alive) return session;
    const surplus = this.#idle.size + this.#turns.pending - this.#size;
    for (const oldest of [...this.#idle.keys()].slice(0, Math.max(surplus, 0))) this.close(oldest);
    await Promise.all(this.#closing);
    return undefined;
  }

  put(name: string, session: Session): void {
    this.#idle.set(name, { session, timer: setTimeout(() => this.close(name), this.#idleMs) });
  }

  close(name: string): void {
    const closed = this.#remove(name)?.close();
    if (!closed) return;
    this.#closing.add(closed);
    void closed.finally(() => this.#closing.delete(closed));
  }

  async closeAll(): Promise<void> {
    await this.#turns.onIdle();
    for (const name of [...this.#idle.keys()]) this.close(name);
    await Promise.all(this.#closing);
  }

  #remove(name: string): Session | undefined {
    const entry = this.#idle.get(name);
    clearTimeout(entry?.timer);
    this.#idle.delete(name);
    return entry?.session;
  }
}
