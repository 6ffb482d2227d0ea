import type { Subscription } from "../../client/subscribe.ts";
import { type HubEvent, PING_MS } from "../../protocol/events.ts";

/** A holder relays at least a ping or a failure in this time, unless it is frozen or gone. */
export const HOLDER_SILENCE_MS = PING_MS * 3;

interface Claim {
  at: number;
  tab: string;
}

type News =
  | { kind: "claimed" | "down" | "resigned" }
  | { kind: "event"; event: HubEvent; from: string | undefined; to: string | undefined };

export type TabMessage = News & { claim: Claim };

export interface SharedStreamOptions {
  tab: string;
  connect(
    cursor: string | undefined,
    onEvent: (event: HubEvent, cursor?: string) => void,
    onDown: () => void,
  ): Subscription;
  tellOtherTabs(message: TabMessage): void;
  onEvent(event: HubEvent): void;
  onDown(): void;
}

/**
 * One connection for all of a browser's tabs, which get only six to a host over HTTP/1.1. The tab that claimed it last
 * holds it and relays each event. This needs no Web Lock, which plain HTTP withholds and a frozen tab would sit on.
 */
export class SharedStream {
  readonly #options: SharedStreamOptions;
  #latest: Claim = { at: 0, tab: "" };
  #cursor: string | undefined;
  #subscription: Subscription | undefined;
  #watchdog: ReturnType<typeof setTimeout> | undefined;

  constructor(options: SharedStreamOptions) {
    this.#options = options;
  }

  get holding(): boolean {
    return this.#subscription !== undefined;
  }

  /** Takes the stream over on a fresh connection, resuming from what this tab has seen. */
  claim(): void {
    this.#letGo();
    this.#latest = { at: Math.max(Date.now(), this.#latest.at + 1), tab: this.#options.tab };
    this.#tell({ kind: "claimed" });
    this.#subscription = this.#options.connect(
      this.#cursor,
      (event, to) => this.#relay({ kind: "event", event, from: this.#cursor, to }),
      () => this.#relay({ kind: "down" }),
    );
  }

  resign(): void {
    if (this.holding) this.#tell({ kind: "resigned" });
    this.#letGo();
  }

  hear(message: TabMessage): void {
    const { at, tab } = message.claim;
    if (at < this.#latest.at || (at === this.#latest.at && tab < this.#latest.tab)) return;
    this.#latest = message.claim;
    this.#letGo();
    this.#watchdog = setTimeout(
      () => this.claim(),
      message.kind === "resigned" ? Math.random() * 200 : HOLDER_SILENCE_MS,
    );
    this.#apply(message);
  }

  #relay(news: News): void {
    this.#tell(news);
    this.#apply(news);
  }

  #apply(news: News): void {
    if (news.kind === "down") this.#options.onDown();
    if (news.kind !== "event") return;
    const joinsUp = this.#cursor === news.to || (this.#cursor !== undefined && this.#cursor === news.from);
    this.#cursor = news.to;
    if (!joinsUp) this.#options.onEvent({ type: "stream.reload", data: {} });
    this.#options.onEvent(news.event);
  }

  #tell(news: News): void {
    this.#options.tellOtherTabs({ ...news, claim: this.#latest });
  }

  #letGo(): void {
    clearTimeout(this.#watchdog);
    this.#subscription?.close();
    this.#subscription = undefined;
  }
}
