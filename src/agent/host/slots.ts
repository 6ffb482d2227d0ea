import PQueue from "p-queue";
import type { Wait } from "../../protocol/agents.ts";

export interface SlotHolder {
  roomId: string;
  showWait(wait: Wait | null): void;
  /** Ends its turn, which has waited on a person for longest while too many do. */
  crowdOut(): void;
}

interface Held extends SlotHolder {
  /** Gives up its slot, or the one that it is still to get. */
  release(): void;
  openCards: number;
}

/**
 * Lets `size` rooms work at once. A room that waits for a person gives up its slot and keeps its process, so those are
 * bounded too. Other people's turns are the first to make way.
 */
export class Slots {
  readonly #queue: PQueue;
  readonly #maxWaiting: number;
  readonly #held = new Map<string, Held>();
  /** Longest first, with whether the turn is the owner's. */
  readonly #waiting = new Map<Held, boolean>();

  constructor(size: number, maxWaiting: number) {
    this.#queue = new PQueue({ concurrency: size });
    this.#maxWaiting = maxWaiting;
  }

  get free(): number {
    return this.#queue.concurrency - this.#queue.pending;
  }

  async whenFree(holder: SlotHolder, work: () => Promise<void>): Promise<void> {
    const held: Held = { ...holder, openCards: 0, release() {} };
    await this.#acquire(held, 0);
    this.#held.set(holder.roomId, held);
    try {
      await work();
    } finally {
      this.#held.delete(holder.roomId);
      this.#waiting.delete(held);
      held.release();
    }
  }

  /** Gives up the room's slot while a card is open, and then gets one ahead of turns that have not started. */
  async whileAsking<T>(roomId: string, isOwners: boolean, asking: () => Promise<T>): Promise<T> {
    const held = this.#held.get(roomId);
    if (!held) return asking();
    if (held.openCards++ === 0) this.#beginWaiting(held, isOwners);
    try {
      return await asking();
    } finally {
      if (--held.openCards === 0 && this.#waiting.delete(held)) await this.#acquire(held, 1);
    }
  }

  #beginWaiting(held: Held, isOwners: boolean): void {
    held.release();
    this.#waiting.set(held, isOwners);
    if (this.#waiting.size <= this.#maxWaiting) return;
    const waiting = [...this.#waiting];
    const [longest] = waiting.find(([, owners]) => !owners) ?? waiting[0] ?? [held];
    this.#waiting.delete(longest);
    longest.crowdOut();
  }

  /** Also resolves if the room gives the slot up before it has it. */
  async #acquire(held: Held, priority: number): Promise<void> {
    if (this.free === 0) held.showWait({ for: "other-rooms", until: null });
    const released = new Promise<void>((release) => {
      held.release = release;
    });
    await new Promise<void>((goOn) => {
      const hold = (): Promise<void> => {
        goOn();
        return released;
      };
      void released.then(goOn);
      void this.#queue.add(hold, { priority });
    });
    held.showWait(null);
  }
}
