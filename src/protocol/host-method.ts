import type { z } from "zod";
import type { Endpoint } from "./endpoint.ts";

/** The hub waits two minutes for a write, and a caller outwaits the hub. */
const WRITE_TIMEOUT_MS = 150_000;

/** What the app can ask of a host or a worker. Its route, its client and its reference all come from this. */
interface Entry<Reply extends z.ZodType> extends Pick<Endpoint, "method" | "summary" | "query"> {
  /** Its start says who answers: the agent's host, the host that ran the turn, or the worker that took the task. */
  path: `${"/rooms/:id/agents/:handle" | "/agents/:handle" | "/turns/:id" | "/tasks/:id"}/${string}`;
  /** With `shared`, the hub also passes on calls from others who can see it, and the machine decides about them. */
  callers: "owner" | "shared";
  /** A write runs once for each `clientId` in its body or query, and waits out a reconnect. A read may run again. */
  writes: boolean;
  /** A field that is added later must be optional, with no default: the hub refuses it for a machine that lacks it. */
  body?: z.ZodObject;
  reply: Reply;
  /** What the audit log says of a write that succeeded. `who` names the agent or the worker. */
  audit?(reply: z.output<Reply>, who: string): { action: string; summary: string };
}

export type HostMethod = Entry<z.ZodType> & Pick<Endpoint, "access" | "timeoutMs">;
export type HostMethods = Record<string, HostMethod>;

export function hostMethod<Reply extends z.ZodType, const E extends Entry<Reply>>(
  entry: E & Entry<Reply>,
): E & { access: "owner" | "person"; timeoutMs?: number } {
  const access = entry.callers === "owner" && entry.path.includes(":handle") ? "owner" : "person";
  return { ...entry, access, ...(entry.writes && { timeoutMs: WRITE_TIMEOUT_MS }) };
}

/** What a machine declares for a method that it serves: its name, and each field of its input as `name.field`. */
export function featuresOf(name: string, { query, body }: HostMethod): string[] {
  return featuresUsed(name, { ...query?.shape, ...body?.shape });
}

export function featuresUsed(name: string, input: Record<string, unknown>): string[] {
  const fields = Object.keys(input).filter((field) => field !== "clientId" && input[field] !== undefined);
  return [name, ...fields.map((field) => `${name}.${field}`)];
}
