import { EventEmitter, on } from "node:events";
import { type Card, type CardAnswer, type HubEvent, untilAnswered } from "../client/index.ts";
import type { Permission } from "../runtime/runtime.ts";

export interface Asking {
  /** Puts the card, idempotently. */
  open(): Promise<Card>;
  /** For when the stream cannot say how the card stands. */
  reread(id: string): Promise<Card>;
  withdraw?(id: string): Promise<unknown>;
  /** Anyone else's answer grants nothing, whatever the hub says. */
  answererIds: string[];
  signal: AbortSignal;
}

/** Only an answer can grant anything. Expiry, cancellation and every error give a reason instead. */
export type CardResult = { cardId?: string } & (
  | { answer: CardAnswer; by: Card["answerer"] }
  | { answer?: undefined; reason: string }
);

/** A decision that this release does not know allows nothing. */
export function isAllowed({ answer }: CardResult): boolean {
  return answer?.decision === "allow" || answer?.decision === "allow_session" || answer?.decision === "allow_reads";
}

export function answersIn({ answer }: CardResult): Record<string, string> | undefined {
  return answer?.decision === undefined || answer.decision === "allow" ? answer?.answers : undefined;
}

/** What the model is told when a card granted nothing. */
export function refusal(result: CardResult): Permission {
  if (!result.answer) return { allow: false, reason: `This was not approved. ${result.reason}` };
  const { feedback } = result.answer;
  return { allow: false, reason: `@${result.by.handle} said no${feedback ? `: ${feedback}` : "."}` };
}

/** Waits for cards to close, on the event stream that its program has open anyway. */
export class Cards {
  readonly #news = new EventEmitter().setMaxListeners(0);

  hear(event: HubEvent): void {
    if (event.type === "card.updated") this.#news.emit("card", event.data);
    else if (event.type === "stream.ready" || event.type === "stream.reload") this.lookAgain();
  }

  lookAgain(): void {
    this.#news.emit("card");
  }

  /** Never rejects. When the signal aborts, the card is withdrawn. */
  async ask({ open, reread, withdraw, answererIds, signal }: Asking): Promise<CardResult> {
    let card: Card | undefined;
    let news: ReturnType<typeof on> | undefined;
    try {
      // From before it opens, since its closing can overtake the reply.
      news = on(this.#news, "card", { signal });
      card = await untilAnswered(open, signal);
      const { id } = card;
      while (card.state === "open") {
        const [heard] = (await news.next()).value as [Card?];
        if (!heard) card = await untilAnswered(() => reread(id), signal);
        else if (heard.id === id) card = heard;
      }
      signal.throwIfAborted();
      const { state, answer, answerer, reason } = card;
      const counts = state === "answered" && answer && answererIds.includes(answerer.id);
      return counts ? { cardId: id, answer, by: answerer } : { cardId: id, reason: reason ?? "Nobody answered." };
    } catch (error) {
      if (card) await withdraw?.(card.id).catch(() => {});
      if (signal.aborted) return { reason: "The agent is no longer waiting." };
      return { reason: `The card could not be shown. ${(error as Error).message}` };
    } finally {
      await news?.return?.();
    }
  }
}
