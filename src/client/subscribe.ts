import { createParser } from "eventsource-parser";
import { type EventType, eventsApi, type HubEvent, hubEvents, PING_MS } from "../protocol/events.ts";
import type { HubClient } from "./hub-client.ts";
import { HubError } from "./hub-error.ts";
import { tolerant } from "./tolerant.ts";

export interface SubscribeOptions {
  /**
   * Every event, once and in order, `stream.ready` and a newer hub's unknown types included. One that is not valid
   * comes as `stream.reload`. It must not throw.
   */
  onEvent(event: HubEvent, cursor: string | undefined): void;
  /** The stream broke, and will be tried again. `stream.ready` says when it is back. */
  onDown?(error: HubError): void;
  /** The hub refused for good, as when the credential is revoked. Nothing more will come. */
  onRefused(error: HubError): void;
  /** Where to resume from. Without it the stream starts now. */
  cursor?: string;
  /** For a program that acts as a person, who is not online just because it is. */
  unattended?: boolean;
  silenceMs?: number;
}

export interface Subscription {
  /** Drops the connection and resumes at once, for when it may be dead: a phone was unlocked. */
  reconnect(): void;
  close(): void;
}

const MIN_WAIT_MS = 100;
const MAX_WAIT_MS = 3_000;

/** Follows the hub's events through breaks and stalls. */
export function subscribe(hub: HubClient, options: SubscribeOptions): Subscription {
  const silenceMs = options.silenceMs ?? PING_MS * 2.5;
  let cursor = options.cursor;
  let connection = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let wait = MIN_WAIT_MS;

  function hangUp(): void {
    clearTimeout(timer);
    connection.abort();
  }

  function connect(): void {
    hangUp();
    connection = new AbortController();
    const { signal } = connection;
    read(signal).then(
      () => signal.aborted || broke(),
      (error: unknown) => signal.aborted || broke(error),
    );
  }

  function broke(cause?: unknown): void {
    hangUp();
    const error = cause instanceof HubError ? cause : new HubError(0, "unreachable", "Lost the hub.", { cause });
    if (!error.passing) {
      options.onRefused(error);
      return;
    }
    hub.doubtEnvironment();
    timer = setTimeout(connect, Math.max(error.retryAfterMs, wait * (0.5 + Math.random() / 2)));
    wait = Math.min(wait * 2, MAX_WAIT_MS);
    options.onDown?.(error);
  }

  function expectMore(): void {
    clearTimeout(timer);
    timer = setTimeout(broke, silenceMs);
  }

  async function read(signal: AbortSignal): Promise<void> {
    expectMore();
    const headers: Record<string, string> = cursor === undefined ? {} : { "Last-Event-ID": cursor };
    const query = { unattended: options.unattended ? "true" : undefined };
    const { body } = await hub.call(eventsApi.events, { signal, headers, query });
    const parser = createParser({
      onEvent({ id, event: type = "message", data }) {
        if (signal.aborted) return;
        const event = parseEvent(type, JSON.parse(data));
        const marksPlace = event.type === "stream.ready" || event.type === "stream.ping";
        if (marksPlace) wait = MIN_WAIT_MS;
        cursor = marksPlace ? event.data.cursor : (id ?? cursor);
        options.onEvent(event, cursor);
      },
    });
    const reader = body?.getReader();
    const utf8 = new TextDecoder();
    for (let chunk = await reader?.read(); chunk?.value && !signal.aborted; chunk = await reader?.read()) {
      expectMore();
      parser.feed(utf8.decode(chunk.value, { stream: true }));
    }
  }

  connect();
  return { reconnect: connect, close: hangUp };
}

function parseEvent(type: string, data: unknown): HubEvent {
  if (!Object.hasOwn(hubEvents, type)) return { type, data } as HubEvent;
  const parsed = tolerant(hubEvents[type as EventType]).safeParse(data);
  return parsed.success ? ({ type, data: parsed.data } as HubEvent) : { type: "stream.reload", data: {} };
}
