import type { RoomSettings } from "../../protocol/host.ts";
import type { HostContext } from "./context.ts";
import { HOST_STOPPED, STOPPED } from "./notices.ts";
import { RoomMemory } from "./room-memory.ts";
import { RunningTurn } from "./turn.ts";

/** The agent in one room. It takes the room's turns from the hub one at a time, and passes on what the hub says of them. */
export class Room {
  readonly memory: RoomMemory;
  readonly #host: HostContext;
  readonly #id: string;
  /** A promise, since the hub can speak of a turn before its reply has handed that turn over. */
  #turn: Promise<RunningTurn | undefined> = Promise.resolve(undefined);
  #working = false;
  #wanted = false;
  #closed = false;

  constructor(host: HostContext, id: string) {
    this.#host = host;
    this.#id = id;
    this.memory = new RoomMemory(host, id);
  }

  /** A turn may be waiting. */
  wake(): void {
    this.#wanted = true;
    if (!this.#working) this.#host.background.add(this.#work(), "The hub refused a turn");
  }

  stop(turnId: string): void {
    this.#tellTurn((turn) => turn.id === turnId && turn.stop(STOPPED));
  }

  follow(settings: RoomSettings): void {
    this.#tellTurn((turn) => turn.follow(settings));
  }

  close(): void {
    this.#closed = true;
    this.#tellTurn((turn) => turn.stop(HOST_STOPPED));
  }

  #tellTurn(tell: (turn: RunningTurn) => unknown): void {
    const told = this.#turn.then((turn) => turn && tell(turn));
    this.#host.background.add(told, "A turn could not be reached", "debug");
  }

  async #work(): Promise<void> {
    this.#working = true;
    try {
      while (this.#wanted && !this.#closed) await this.#host.sessions.whenFree(() => this.#runNext());
    } catch (error) {
      if (!this.#closed) throw error;
    } finally {
      this.#working = false;
    }
  }

  async #runNext(): Promise<void> {
    if (this.#closed) return;
    this.#wanted = false;
    const host = this.#host;
    this.#turn = host.link
      .nextTurn(this.#id)
      .then((turn) => (turn ? new RunningTurn(host, this.memory, turn) : undefined));
    const waiting = await (await this.#turn)?.run();
    if (waiting) this.#wanted = true;
  }
}
