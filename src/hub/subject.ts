import type { HttpBindings } from "@hono/node-server";
import type { Hono } from "hono";
import type { HubEvent } from "../protocol/events.ts";
import type { Schemas } from "../storage/copy-tables.ts";
import type { Migration } from "../storage/migrate.ts";
import type { Audience } from "./events/audience.ts";
import type { Hub } from "./hub.ts";
import type { Route } from "./route.ts";
import type { HubWrite } from "./store.ts";

export type HubApp = Hono<{ Bindings: HttpBindings }>;

/** One folder of the hub: its tables, its routes and what it does unasked. */
export interface Subject {
  migrations?: readonly Migration[];
  /** Tables that it keeps in the same database under another owner, so that backups and moves take them along. */
  otherSchemas?: Schemas;
  routes?: readonly Route[];
  /** Runs inside the write that logs an event, so whatever it stores commits with that event. */
  onEvent?(write: HubWrite, event: HubEvent, audience: Audience): Promise<void> | void;
  /** Runs before the hub listens, and returns the way to stop. `app` is for routes outside the API. */
  start?(hub: Hub, app: HubApp): Promise<() => Promise<void>> | (() => Promise<void>);
}
