import { randomUUID } from "node:crypto";
import pg from "pg";
import { IN_USE_LOCK } from "./postgres-locks.ts";
import { localSignals, RECONNECTED, type Signals } from "./signals.ts";

/** PostgreSQL refuses a notification of 8,000 bytes. */
const PART_LENGTH = 7_000;
const RECONNECT_MS = 500;
/** A listener hears nothing both when all is quiet and when its connection is dead, so it asks. */
const PROBE_MS = 5_000;
const MAX_UNSENT = 10_000;

type Signal = [topic: string, payload: unknown];

/** Signals over LISTEN/NOTIFY. A batch goes out in numbered parts in one statement, so it arrives whole and in order. */
export class PostgresSignals implements Signals {
  readonly #local = localSignals();
  readonly #sender = randomUUID();
  readonly #config: pg.ClientConfig;
  readonly #pool: pg.Pool;
  readonly #owner: string;
  readonly #onError: (error: Error) => void;
  readonly #unsent: Signal[] = [];
  #channel = "";
  #received = "";
  #sending: Promise<void> | undefined;
  #listener: pg.Client | undefined;
  #retry: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(config: pg.ClientConfig, pool: pg.Pool, owner: string, onError: (error: Error) => void) {
    this.#config = { ...config, query_timeout: PROBE_MS, application_name: `canon ${owner} listener` };
    this.#pool = pool;
    this.#owner = owner;
    this.#onError = onError;
  }

  on<Payload>(topic: string, listener: (payload: Payload) => void): () => void {
    return this.#local.on(topic, listener);
  }

  send(topic: string, payload?: unknown): void {
    this.#local.send(topic, payload);
    if (this.#closed || this.#unsent.length >= MAX_UNSENT) return;
    this.#unsent.push([topic, payload]);
    this.#sending ??= this.#flush();
  }

  async listen(): Promise<void> {
    const client = new pg.Client(this.#config).on("error", (error) => this.#closed || this.#onError(error));
    this.#listener = client;
    try {
      await client.connect();
      client.on("notification", ({ payload }) => this.#receive(payload ?? ""));
      // Channels span a database, and hubs in different schemas must not hear each other.
      const { rows } = await client.query(
        `select md5(current_schema()) as schema, pg_try_advisory_lock_shared(${IN_USE_LOCK}) as free`,
      );
      if (!rows[0].free) throw new Error("a restore or a move into it is under way");
      this.#channel = `canon_${this.#owner}_${rows[0].schema}`;
      await client.query(`listen ${client.escapeIdentifier(this.#channel)}`);
    } catch (error) {
      hangUp(client);
      throw error;
    }
    const probes = setInterval(() => client.query("select 1").catch(() => hangUp(client)), PROBE_MS);
    client.once("end", () => {
      clearInterval(probes);
      this.#reconnect();
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#retry);
    await this.#sending;
    await this.#listener?.end();
  }

  #reconnect(): void {
    if (this.#closed) return;
    this.#retry = setTimeout(() => {
      this.listen().then(
        () => this.#local.send(RECONNECTED),
        () => this.#reconnect(),
      );
    }, RECONNECT_MS);
  }

  async #flush(): Promise<void> {
    while (this.#unsent.length > 0) {
      await new Promise(setImmediate);
      const encoded = Buffer.from(JSON.stringify(this.#unsent.splice(0))).toString("base64");
      const count = Math.ceil(encoded.length / PART_LENGTH);
      const parts = Array.from({ length: count }, (_, index) => {
        return `${this.#sender} ${index + 1} ${count} ${encoded.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH)}`;
      });
      await this.#pool
        .query("select pg_notify($1, part) from unnest($2::text[]) part", [this.#channel, parts])
        .catch(this.#onError);
    }
    this.#sending = undefined;
  }

  #receive(notification: string): void {
    const [sender, number, count, part] = notification.split(" ");
    if (sender === this.#sender || part === undefined) return;
    this.#received = number === "1" ? part : this.#received + part;
    if (number !== count) return;
    try {
      const batch = JSON.parse(Buffer.from(this.#received, "base64").toString()) as Signal[];
      for (const [topic, payload] of batch) this.#local.send(topic, payload);
    } catch (error) {
      this.#onError(error as Error);
    }
  }
}

/** Unlike `end`, it waits for no answer. */
function hangUp(client: pg.Client): void {
  client.connection.stream.destroy();
}
