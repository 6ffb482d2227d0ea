import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import http, { type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https from "node:https";
import { addressPolicy } from "./outbound-addresses.ts";

export interface OutboundRequest {
  method?: string;
  headers?: Record<string, string | number>;
  body?: string | Uint8Array;
  /** The largest reply accepted. 1 MiB by default. */
  maxBytes?: number;
  /** For the whole exchange, redirects included. 10 s by default. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface OutboundReply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** Requests to addresses that someone other than the operator chose. */
export interface Outbound {
  /** Only a GET follows redirects, and it leaves its headers behind when the origin changes. */
  request(url: string, request?: OutboundRequest): Promise<OutboundReply>;
  /** Throws as `request` would for a forbidden address, without connecting. */
  check(url: string): Promise<void>;
}

/** The address is not one that may be called. Trying again will not help. */
export class ForbiddenAddressError extends Error {
  override name = "ForbiddenAddressError";
}

const MAX_REDIRECTS = 3;

/** `allowPrivate` lists the private host names, addresses and CIDR ranges that may be reached all the same. */
export function createOutbound({ allowPrivate = [] }: { allowPrivate?: readonly string[] } = {}): Outbound {
  const permits = addressPolicy(allowPrivate);

  async function permittedAddresses(url: URL): Promise<LookupAddress[]> {
    if (!/^https?:$/.test(url.protocol)) throw new ForbiddenAddressError("Only http and https addresses are called.");
    const host = url.hostname.replace(/^\[|\]$/g, "");
    const permitted = (await lookup(host, { all: true })).filter(({ address }) => permits(host, address));
    if (permitted.length > 0) return permitted;
    throw new ForbiddenAddressError(`${host} is a private address. The operator can list it with --allow-private.`);
  }

  return {
    check: async (url) => void (await permittedAddresses(new URL(url))),
    async request(address, { maxBytes = 1024 * 1024, timeoutMs = 10_000, ...request } = {}) {
      const deadline = AbortSignal.timeout(timeoutMs);
      request.signal = request.signal ? AbortSignal.any([request.signal, deadline]) : deadline;
      let url = new URL(address);
      try {
        for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
          const response = await send(url, await permittedAddresses(url), request);
          const { statusCode: status = 0, headers } = response;
          const follows = (request.method ?? "GET") === "GET" && status >= 300 && status < 400;
          if (!follows || !headers.location) return { status, headers, body: await readUpTo(maxBytes, response, url) };
          response.destroy();
          const next = new URL(headers.location, url);
          if (url.protocol === "https:" && next.protocol !== "https:") {
            throw new ForbiddenAddressError(`${url.host} redirected away from https.`);
          }
          if (next.origin !== url.origin) request.headers = {};
          url = next;
        }
      } catch (cause) {
        throw deadline.aborted ? new Error(`${url.host} did not answer within ${timeoutMs} ms.`, { cause }) : cause;
      }
      throw new Error(`${url.host} redirected more than ${MAX_REDIRECTS} times.`);
    },
  };
}

/** Connects to the addresses that were checked. A second look-up could give others, and a pooled socket has had none. */
async function send(url: URL, addresses: LookupAddress[], request: OutboundRequest): Promise<IncomingMessage> {
  const { method, headers, body, signal } = request;
  const sending = (url.protocol === "https:" ? https : http).request(url, {
    method,
    headers,
    signal,
    agent: false,
    lookup: (_host, _options, found) => found(null, addresses),
  });
  // A failure after the reply has begun is reported by the reply's own stream.
  sending.on("error", () => {});
  const [response] = await once(sending.end(body), "response");
  return response as IncomingMessage;
}

async function readUpTo(maxBytes: number, response: IncomingMessage, url: URL): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) throw new Error(`${url.host} sent more than ${maxBytes} bytes.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
