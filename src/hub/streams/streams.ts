import { type EventStream, eventFrame } from "../../http/event-stream.ts";
import type { Log } from "../../local/log.ts";
import type { EventType, HubEvent, HubEvents } from "../../protocol/events.ts";
import { RECONNECTED } from "../../storage/signals.ts";
import type { Caller } from "../accounts/authenticate.ts";
import { isCredentialLive } from "../accounts/credentials.ts";
import type { Audience } from "../events/audience.ts";
import { EVENTS_LOGGED, eventsAfter, type LoggedEvent, newestCursor, oldestCursor } from "../events/log.ts";
import { roomIdsOf } from "../rooms/membership.ts";
import type { Store } from "../store.ts";
import type { Timing } from "../timing.ts";
import { Reader } from "./reader.ts";

const LIVE_EVENT = "live-event";
const READ_AT_ONCE = 500;
const CHANGES_READERS = new Set<string>(["room.joined", "room.left", "credential.revoked"] satisfies EventType[]);

/** Carries the event log, and live events, to this process's open streams. */
export class Streams {
  readonly #store: Store;
  readonly #readers = new Set<Reader>();
  readonly #byTopic = new Map<string, Set<Reader>>();
  readonly #stops: (() => void)[];
  /** Every logged event up to here has been handed to the readers. */
  #cursor: number;
  #reading: Promise<void> = Promise.resolve();
  #nextReading: Promise<void> | undefined;
  #closed = false;
  #onHangUp: ((caller: Caller) => void) | undefined;

  static async open(store: Store, timing: Timing, log: Log): Promise<Streams> {
    return new Streams(store, timing, log, await newestCursor(store.db));
  }

  private constructor(store: Store, timing: Timing, log: Log, cursor: number) {
    this.#store = store;
    this.#cursor = cursor;
    const { signals } = store.database;
    const wake = (): void => void this.#catchUp().catch((err) => log.warn({ err }, "Could not read the event log"));
    // For what no signal announced: its process died just after the commit, or it ran beside a SQLite hub.
    const looks = setInterval(wake, timing.sweepMs);
    const pings = setInterval(() => {
      const ping = this.#cursorFrame("stream.ping");
      for (const reader of this.#readers) reader.send(ping);
    }, timing.pingMs);
    this.#stops = [
      () => clearInterval(looks),
      () => clearInterval(pings),
      signals.on(EVENTS_LOGGED, wake),
      signals.on(RECONNECTED, wake),
      signals.on<[Audience, HubEvent]>(LIVE_EVENT, ([{ topic, except = [] }, { type, data }]) => {
        this.#deliver(topic, except.join(" "), eventFrame(type, JSON.stringify(data)));
      }),
    ];
  }

  get count(): number {
    return this.#readers.size;
  }

  /** For when the last stream that this process has of a lease's holder closes. The listener must not throw. */
  onHangUp(listener: (caller: Caller) => void): void {
    this.#onHangUp = listener;
  }

  /** Sends an event that is not stored to whoever is listening now, on any process. */
  live<Type extends EventType>(audience: Audience, type: Type, data: HubEvents[Type]): void {
    this.#store.database.signals.send(LIVE_EVENT, [audience, { type, data }]);
  }

  /** Replays from the cursor, if there is one, and then stays live. */
  async attach(caller: Caller, stream: EventStream, cursor: number | undefined): Promise<void> {
    const { db } = this.#store;
    const reader = new Reader(caller, stream);
    this.#readers.add(reader);
    for (const topic of reader.ownTopics) this.#listen(reader, topic);
    stream.onClose(() => this.#detach(reader));

    await this.#catchUp();
    // Read only now that the reader hears of changes, so that none falls between the two.
    const [rooms, allowed, oldest] = await Promise.all([
      roomIdsOf(db, caller.id),
      isCredentialLive(db, caller.credentialId),
      oldestCursor(db),
    ]);
    if (!allowed || this.#closed || stream.closed) return stream.end();
    for (const room of rooms) if (!reader.leftMeanwhile.has(room)) this.#listen(reader, room);

    const ready = this.#cursorFrame("stream.ready");
    const newest = this.#cursor;
    // Part of a replay would give a client a good cursor, and if it broke off there, it would never learn of its gap.
    const canResume = cursor !== undefined && cursor >= oldest && cursor <= newest;
    await reader.replay(db, canResume ? cursor : newest, newest);
    const resumed = cursor === undefined || (canResume && cursor >= (await oldestCursor(db)));
    reader.goLive(...(resumed ? [] : [eventFrame("stream.reload", "{}")]), ready);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const stop of this.#stops) stop();
    for (const { stream } of this.#readers) stream.end();
    await this.#reading;
  }

  /** Resolves once everything committed before the call has been handed over. Callers share one reading. */
  #catchUp(): Promise<void> {
    this.#nextReading ??= this.#reading.then(async () => {
      this.#nextReading = undefined;
      for (let more = !this.#closed; more; ) {
        const events = await eventsAfter(this.#store.db, this.#cursor, READ_AT_ONCE);
        if (await this.#wasOvertaken(events[0])) for (const { stream } of this.#readers) stream.end();
        for (const event of events) this.#publish(event);
        more = events.length === READ_AT_ONCE;
      }
    });
    this.#reading = this.#nextReading.catch(() => {});
    return this.#nextReading;
  }

  /** Whether another process pruned events that this one had yet to read. Its readers then resume, and are told. */
  async #wasOvertaken(next: LoggedEvent | undefined): Promise<boolean> {
    return next !== undefined && next.id > this.#cursor + 1 && (await oldestCursor(this.#store.db)) > this.#cursor;
  }

  #publish({ id, topic, excepted, type, data }: LoggedEvent): void {
    this.#cursor = id;
    if (!this.#byTopic.has(topic)) return;
    this.#deliver(topic, excepted, eventFrame(type, data, String(id)));
    if (!CHANGES_READERS.has(type)) return;
    const event = { type, data: JSON.parse(data) } as HubEvent;
    for (const reader of this.#byTopic.get(topic) ?? []) this.#apply(reader, event);
  }

  #apply(reader: Reader, { type, data }: HubEvent): void {
    if (type === "credential.revoked" && data.credentialId === reader.caller.credentialId) reader.stream.end();
    if (type === "room.joined") this.#listen(reader, data.roomId);
    if (type === "room.left") {
      reader.leftMeanwhile.add(data.roomId);
      this.#ignore(reader, data.roomId);
    }
  }

  #deliver(topic: string, excepted: string, frame: Buffer): void {
    for (const reader of this.#byTopic.get(topic) ?? []) if (!excepted.includes(reader.caller.id)) reader.send(frame);
  }

  #cursorFrame(type: EventType): Buffer {
    return eventFrame(type, JSON.stringify({ cursor: String(this.#cursor) }));
  }

  #listen(reader: Reader, topic: string): void {
    reader.topics.add(topic);
    this.#byTopic.set(topic, (this.#byTopic.get(topic) ?? new Set<Reader>()).add(reader));
  }

  #ignore(reader: Reader, topic: string): void {
    reader.topics.delete(topic);
    const readers = this.#byTopic.get(topic);
    if (readers?.delete(reader) && readers.size === 0) this.#byTopic.delete(topic);
  }

  #detach(reader: Reader): void {
    this.#readers.delete(reader);
    for (const topic of reader.topics) this.#ignore(reader, topic);
    const { id, leaseId } = reader.caller;
    if (this.#closed || !leaseId) return;
    if (![...(this.#byTopic.get(id) ?? [])].some(({ caller }) => caller.leaseId === leaseId))
      this.#onHangUp?.(reader.caller);
  }
}
