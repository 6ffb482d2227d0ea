import { join } from "node:path";
import type { EventType, HubEvent, HubEvents } from "../protocol/events.ts";
import { type Database, openDatabase } from "../storage/database.ts";
import type { CommitWatcher, Write } from "../storage/grouped-writer.ts";
import type { Migrations } from "../storage/migrate.ts";
import type { Audience } from "./events/audience.ts";
import { appendEvent, EVENTS_LOGGED } from "./events/log.ts";
import { readOrCreateSetting } from "./events/settings.ts";
import { newId } from "./stamps.ts";
import type { Subject } from "./subject.ts";
import type { Db, HubTables } from "./tables.ts";

export interface HubWrite extends Write<HubTables> {
  /** Logs an event, which commits with the rest of this write and is published afterwards. */
  emit<Type extends EventType>(audience: Audience, type: Type, data: HubEvents[Type]): Promise<void>;
  /** Runs `job` once, as this write's last step, with every id that it was given. */
  beforeCommit(job: LastStep, ids: string[]): void;
}

type LastStep = (write: HubWrite, ids: string[]) => Promise<void>;

/** The hub's data. It can be opened beside a running hub. */
export interface Store {
  environmentId: string;
  databaseUrl: string;
  database: Database<HubTables>;
  db: Db;
  write<T>(work: (write: HubWrite) => Promise<T>): Promise<T>;
}

export interface StoreOptions {
  home: string;
  databaseUrl?: string;
  onError?(error: Error): void;
  onCommit?: CommitWatcher;
}

export async function openStore(subjects: Record<string, Subject>, options: StoreOptions): Promise<Store> {
  const databaseUrl = databaseUrlFor(options);
  const { onError, onCommit } = options;
  const migrations = migrationsOf(subjects);
  const database = await openDatabase<HubTables>({ url: databaseUrl, owner: "hub", migrations, onError, onCommit });
  const watchers = Object.values(subjects).filter((subject) => subject.onEvent);
  const wakeReaders = (): void => database.signals.send(EVENTS_LOGGED);
  const environmentId = await database.write(({ db }) => readOrCreateSetting(db, "environment_id", newId("env")));
  return {
    environmentId,
    databaseUrl,
    database,
    db: database.read,
    write: (work) => database.write((plain) => withEvents(plain, watchers, work, wakeReaders)),
  };
}

export function databaseUrlFor({ home, databaseUrl }: StoreOptions): string {
  return databaseUrl || join(home, "hub", "hub.db");
}

export function migrationsOf(subjects: Record<string, Subject>): Migrations {
  return Object.fromEntries(Object.entries(subjects).map(([name, { migrations = [] }]) => [name, migrations]));
}

export async function withEvents<T>(
  plain: Write<HubTables>,
  watchers: Subject[],
  work: (write: HubWrite) => Promise<T>,
  wakeReaders?: () => void,
): Promise<T> {
  const lastSteps = new Map<LastStep, string[]>();
  const write: HubWrite = {
    ...plain,
    async emit(audience, type, data) {
      const event = { type, data } as HubEvent;
      await appendEvent(plain.db, audience, event);
      for (const subject of watchers) await subject.onEvent?.(write, event, audience);
      if (wakeReaders) plain.afterCommit(wakeReaders);
    },
    beforeCommit: (job, ids) => void lastSteps.set(job, [...(lastSteps.get(job) ?? []), ...ids]),
  };
  const result = await work(write);
  for (const [job, ids] of lastSteps) await job(write, [...new Set(ids)]);
  return result;
}
