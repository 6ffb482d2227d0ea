import type { Card } from "../../protocol/cards.ts";
import type { Message } from "../../protocol/messages.ts";

/** Part of a room's history: messages with no gap between them, and the cards that stand among them. */
export interface Stretch {
  messages: Message[];
  cards: Card[];
}

export const firstSeq = ({ messages }: Stretch): number => messages[0]?.seq ?? 1;
export const lastSeq = ({ messages }: Stretch): number => messages.at(-1)?.seq ?? 0;

/** Adds consecutive messages, if they touch or overlap the stretch. Those it holds are kept: events keep them current. */
export function withMessages(stretch: Stretch, more: Message[]): Stretch {
  const before = more.filter(({ seq }) => seq < firstSeq(stretch));
  const after = more.filter(({ seq }) => seq > lastSeq(stretch));
  const messages = [
    ...(before.at(-1)?.seq === firstSeq(stretch) - 1 ? before : []),
    ...stretch.messages,
    ...(after[0]?.seq === lastSeq(stretch) + 1 ? after : []),
  ];
  return messages.length === stretch.messages.length ? stretch : { ...stretch, messages };
}

export function withEdit(stretch: Stretch, edited: Message): Stretch {
  return { ...stretch, messages: stretch.messages.map((each) => (each.id === edited.id ? edited : each)) };
}

/** A card closes once, so news of it being open can only be late. */
export function withCards(stretch: Stretch, more: Card[]): Stretch {
  const byId = new Map(stretch.cards.map((card) => [card.id, card]));
  for (const card of more) if ((byId.get(card.id)?.state ?? "open") === "open") byId.set(card.id, card);
  return { ...stretch, cards: [...byId.values()].sort((a, b) => a.createdAt.localeCompare(b.createdAt)) };
}

export function newest(stretch: Stretch, count: number): Stretch {
  const messages = stretch.messages.slice(-count);
  const from = (messages[0]?.seq ?? 1) - 1;
  return { messages, cards: stretch.cards.filter(({ afterSeq, state }) => afterSeq >= from || state === "open") };
}
