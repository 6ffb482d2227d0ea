import pRetry from "p-retry";
import { z } from "zod";
import { clip } from "../documents/text.ts";
import { SealError } from "../seal-error.ts";
import { ErrorSchema } from "./wire.ts";

export interface MirrorAddress {
  /** The mirror's root, such as `https://hub.example.com/seal`. */
  url: string;
  headers?: Record<string, string>;
  fetch?(url: string, init: RequestInit): Promise<Response>;
}

export interface Sending {
  query?: Record<string, string | string[] | number | boolean | undefined>;
  body?: unknown;
  signal?: AbortSignal;
}

const TIMEOUT_MS = 60_000;
const MAX_REPLY_BYTES = 64 * 1024 * 1024;

/** JSON to and from a mirror. Nothing that it returns has been verified. */
export class Transport {
  readonly url: string;
  readonly #address: MirrorAddress;

  constructor(address: MirrorAddress) {
    if (!/^https?:\/\/[^/]/.test(address.url)) {
      throw new SealError("invalid_mirror", "A mirror's address starts with http:// or https://.");
    }
    this.url = address.url.replace(/\/+$/, "");
    this.#address = address;
  }

  async ask<T>(schema: z.ZodType<T>, method: string, path: string, sending?: Sending): Promise<T> {
    const reply = schema.safeParse((await this.send(method, path, sending)).json);
    if (!reply.success) throw this.lied("its answer is not in the shape that Seal defines");
    return reply.data;
  }

  /** Throws the mirror's refusal as a `SealError`. A lost connection is tried again, as a repeat changes nothing. */
  async send(method: string, path: string, sending: Sending = {}): Promise<{ status: number; json: unknown }> {
    const { signal } = sending;
    const { status, text } = await pRetry(() => this.#exchange(method, path, sending), {
      retries: 2,
      minTimeout: 100,
      shouldRetry: ({ name }) => name === "ConnectionLost" && !signal?.aborted,
    }).catch((cause: unknown) => {
      signal?.throwIfAborted();
      if (cause instanceof SealError) throw cause;
      throw new SealError("unreachable", `Cannot reach the mirror at ${this.url}. Check that it is running.`, {
        cause,
      });
    });
    const json = parseJson(text);
    if (status < 300) return { status, json };
    const error = z.object({ error: ErrorSchema }).safeParse(json).data?.error;
    const message = error
      ? clip(error.message, 500)
      : `${this.url} answered ${status}. Check that it is a Seal mirror.`;
    throw new SealError(error?.code ?? "mirror_failed", message, { status });
  }

  lied(how: string, cause?: unknown): SealError {
    const message = `The mirror at ${this.url} failed verification: ${how}. Nothing from that answer is shown.`;
    return new SealError("mirror_lied", message, { cause });
  }

  async #exchange(
    method: string,
    path: string,
    { query = {}, body, signal }: Sending,
  ): Promise<{ status: number; text: string }> {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = new URLSearchParams(
      given.map(([name, value]): [string, string] => [name, String(value)]),
    ).toString();
    const { fetch: request = fetch, headers } = this.#address;
    // Not AbortSignal.any, under which Node 20 can collect a timeout before it fires.
    const ended = new AbortController();
    const end = (): void => ended.abort();
    const timer = setTimeout(end, TIMEOUT_MS);
    signal?.addEventListener("abort", end);
    const init: RequestInit = {
      method,
      headers: { ...headers, ...(body !== undefined && { "Content-Type": "application/json" }) },
      body: body === undefined ? undefined : JSON.stringify(body),
      redirect: "manual",
      signal: ended.signal,
    };
    try {
      signal?.throwIfAborted();
      const response = await request(`${this.url}${path}${search && `?${search}`}`, init);
      return {
        status: response.status || 300,
        text: await new Response(response.body?.pipeThrough(this.#sizeCap())).text(),
      };
    } catch (cause) {
      if (!(cause instanceof TypeError)) throw cause;
      throw Object.assign(new Error(cause.message, { cause }), { name: "ConnectionLost" });
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
    }
  }

  #sizeCap(): TransformStream<Uint8Array, Uint8Array> {
    let size = 0;
    return new TransformStream({
      transform: (chunk, controller) => {
        size += chunk.length;
        if (size > MAX_REPLY_BYTES) throw this.lied("its answer is larger than any that Seal allows");
        controller.enqueue(chunk);
      },
    });
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
