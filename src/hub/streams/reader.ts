import { type EventStream, eventFrame } from "../../http/event-stream.ts";
import type { Caller } from "../accounts/authenticate.ts";
import { EVERY_PERSON } from "../events/audience.ts";
import type { LoggedEvent } from "../events/log.ts";
import type { Db } from "../tables.ts";

const REPLAYED_AT_ONCE = 200;
const MAX_HELD_FRAMES = 10_000;

/** One open stream. While it replays the past, new events are held back, so that it sees them in order. */
export class Reader {
  readonly caller: Caller;
  readonly stream: EventStream;
  readonly topics = new Set<string>();
  /** Rooms left while the memberships were being read, which that reading may still list. */
  readonly leftMeanwhile = new Set<string>();
  #held: Buffer[] | undefined = [];

  constructor(caller: Caller, stream: EventStream) {
    this.caller = caller;
    this.stream = stream;
  }

  get ownTopics(): string[] {
    return this.caller.kind === "person" ? [this.caller.id, EVERY_PERSON] : [this.caller.id];
  }

  send(frame: Buffer): void {
    if (!this.#held) this.stream.send(frame);
    else if (this.#held.push(frame) > MAX_HELD_FRAMES) this.stream.end();
  }

  /** Sends the logged events after `from`, up to and including `to`. Anything held so far is among them. */
  async replay(db: Db, from: number, to: number): Promise<void> {
    this.#held = [];
    for (let cursor = from; cursor < to && !this.stream.closed; ) {
      const events = await this.#missed(db, cursor, to);
      for (const { id, type, data, excepted } of events) {
        if (!excepted.includes(this.caller.id)) this.stream.send(eventFrame(type, data, String(id)));
        await this.stream.drained();
      }
      cursor = events.at(-1)?.id ?? to;
    }
  }

  goLive(...first: Buffer[]): void {
    for (const frame of [...first, ...(this.#held ?? [])]) this.stream.send(frame);
    this.#held = undefined;
  }

  #missed(db: Db, from: number, to: number): Promise<LoggedEvent[]> {
    const rooms = db.selectFrom("members").select("room_id").where("account_id", "=", this.caller.id);
    return db
      .selectFrom("events")
      .selectAll()
      .where("id", ">", from)
      .where("id", "<=", to)
      .where((where) => where("topic", "in", this.ownTopics).or("topic", "in", rooms))
      .orderBy("id")
      .limit(REPLAYED_AT_ONCE)
      .execute();
  }
}
