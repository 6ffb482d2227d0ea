import { EventEmitter, once } from "node:events";
import type { z } from "zod";
import { api, type Card, type CardAnswer, type HubClient, newClientId, untilAnswered } from "../../client/index.ts";
import type { hostApi } from "../../protocol/host.ts";
import type { Permission } from "../../runtime/types.ts";

const LOOK_AGAIN_MS = 10_000;

export type CardRequest = Omit<z.input<typeof hostApi.openCard.body>, "clientId">;

/** Only an answer can grant anything. Expiry, cancellation and every error give a reason instead. */
export type CardResult = { answer: CardAnswer; by: Card["answerer"] } | { answer?: undefined; reason: string };

/** What the model is told when a card granted nothing. */
export function refusal(result: CardResult): Permission {
  if (!result.answer) return { allow: false, reason: `This was not approved. ${result.reason}` };
  const { feedback } = result.answer;
  return { allow: false, reason: `@${result.by.handle} said no${feedback ? `: ${feedback}` : "."}` };
}

/** Puts cards to people, and waits for them to close. */
export class Cards {
  readonly #hub: HubClient;
  readonly #changes = new EventEmitter();

  constructor(hub: HubClient) {
    this.#hub = hub;
  }

  /** The stream says that this card changed. */
  changed(cardId: string): void {
    this.#changes.emit(cardId);
  }

  /** Never rejects. When `signal` aborts, the card is withdrawn with `withdrawal` as its reason. */
  async ask(
    request: CardRequest,
    signal: AbortSignal,
    withdrawal = "The agent is no longer waiting.",
  ): Promise<CardResult> {
    const body = { ...request, clientId: newClientId() };
    let id: string | undefined;
    try {
      ({ id } = await untilAnswered(() => this.#hub.call(api.openCard, { body }), signal));
      const { state, answer, answerer, reason } = await this.#closed(id, signal);
      signal.throwIfAborted();
      return state === "answered" && answer ? { answer, by: answerer } : { reason: reason ?? "Nobody answered." };
    } catch (error) {
      if (id) await this.#hub.call(api.cancelCard, { params: { id }, body: { reason: withdrawal } }).catch(() => {});
      return { reason: signal.aborted ? withdrawal : `The card could not be shown. ${(error as Error).message}` };
    }
  }

  async #closed(id: string, signal: AbortSignal): Promise<Card> {
    const look = (): void => this.changed(id);
    const timer = setInterval(look, LOOK_AGAIN_MS);
    try {
      for (;;) {
        const change = once(this.#changes, id, { signal }).catch(() => {});
        const card = await untilAnswered(() => this.#hub.call(api.getCard, { params: { id }, signal }), signal);
        if (card.state !== "open") return card;
        await change;
      }
    } finally {
      clearInterval(timer);
      look();
    }
  }
}
