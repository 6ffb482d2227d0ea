import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { z } from "zod";
import type { RateLimit } from "../http/rate-limits.ts";
import type { Endpoint, PathParams } from "../protocol/endpoint.ts";
import type { Caller } from "./accounts/authenticate.ts";
import type { Hub } from "./hub.ts";

export type HubContext = Context<{ Bindings: HttpBindings }>;

/** A request that has passed its endpoint's access rule and schemas. */
export interface Call<E extends Endpoint> {
  /** Each of its writes checks the access rule again. */
  hub: Hub;
  caller: E["access"] extends "anyone" ? undefined : Caller;
  params: PathParams<E["path"]>;
  query: E extends { query: z.ZodObject } ? z.output<E["query"]> : undefined;
  body: E extends { body: z.ZodType } ? z.output<E["body"]> : E extends { body: "bytes" } ? Buffer : undefined;
  /** The caller's network address. */
  address: string;
  http: HubContext;
}

type Reply<E extends Endpoint> = E["reply"] extends z.ZodType ? z.output<E["reply"]> : Response;

export interface Route {
  endpoint: Endpoint;
  /** Counted for each caller, on top of the limit on all requests. */
  limit?: RateLimit;
  handle(call: never): Promise<unknown>;
}

export function route<E extends Endpoint>(
  endpoint: E,
  handle: (call: Call<E>) => Promise<Reply<E>>,
  limit?: RateLimit,
): Route {
  return { endpoint, handle, limit };
}

/** For an endpoint that creates: this call was a repeat, so it answers 200 with the first result. */
export function repeated<T>(http: HubContext, first: T): T {
  http.status(200);
  return first;
}

export function wholeList<T>(items: T[]): { items: T[]; next: null } {
  return { items, next: null };
}

/** A page from rows fetched with `limit + 1`. */
export function pageOf<Row>(
  rows: Row[],
  limit: number,
  cursor: (row: Row) => number | string,
): { rows: Row[]; next: string | null } {
  const page = rows.slice(0, limit);
  const last = page.at(-1);
  return { rows: page, next: rows.length > limit && last ? String(cursor(last)) : null };
}
