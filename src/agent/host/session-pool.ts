import PQueue from "p-queue";
import type { Session } from "../../runtime/runtime.ts";
import type { Side } from "./room-memory.ts";

export interface SessionKey {
  roomId: string;
  side: Side;
  /** A session lists its tools once. Closing one with the wrong tools loses nothing, since the next resumes it. */
  toolsRevision: number;
}

type Idle = SessionKey & { session: Session; timer: NodeJS.Timeout };

/** The runtime processes of a host. At most `size` live at once, and each is closed when it has been idle for a while. */
export class SessionPool {
  readonly #size: number;
  readonly #idleMs: number;
  readonly #turns: PQueue;
  /** Longest idle first. */
  readonly #idle = new Set<Idle>();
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

  /** Takes that idle session. If there is none, makes room for a new one. */
  async take({ roomId, side, toolsRevision }: SessionKey): Promise<Session | undefined> {
    const found = [...this.#idle].find((each) => each.roomId === roomId && each.side === side);
    if (found?.session.alive && found.toolsRevision === toolsRevision) return this.#remove(found);
    if (found) this.#close(found);
    const surplus = this.#idle.size + this.#turns.pending - this.#size;
    for (const oldest of [...this.#idle].slice(0, Math.max(surplus, 0))) this.#close(oldest);
    await Promise.all(this.#closing);
    return undefined;
  }

  put(key: SessionKey, session: Session, reusable: boolean): void {
    const idle: Idle = { ...key, session, timer: setTimeout(() => this.#close(idle), this.#idleMs) };
    this.#idle.add(idle);
    if (!reusable) this.#close(idle);
  }

  closeRoom(roomId: string): void {
    for (const idle of this.#idle) if (idle.roomId === roomId) this.#close(idle);
  }

  async closeAll(): Promise<void> {
    for (const idle of this.#idle) this.#close(idle);
    await Promise.all(this.#closing);
  }

  #close(idle: Idle): void {
    const closed = this.#remove(idle)
      .close()
      .finally(() => this.#closing.delete(closed));
    this.#closing.add(closed);
  }

  #remove(idle: Idle): Session {
    clearTimeout(idle.timer);
    this.#idle.delete(idle);
    return idle.session;
  }
}
