import type { OutboxEntry } from "../../client/outbox.ts";
import type { Author } from "../../protocol/accounts.ts";
import type { AgentStatus } from "../../protocol/agents.ts";
import type { Card } from "../../protocol/cards.ts";
import type { Message } from "../../protocol/messages.ts";
import { firstSeq, type Stretch } from "../connection/stretch.ts";

export interface MessageRow {
  kind: "message";
  message: Message;
  /** The closed cards of the turn that this message ends. */
  receipts: Card[] | undefined;
  /** The agent that it waits for, unless that one is about to take it. */
  unreadBy: AgentStatus | undefined;
  startsDay: boolean;
  startsUnread: boolean;
  /** The first of several in a row by one author. */
  startsRun: boolean;
  quotes: boolean;
}

export type Row = { key: string } & (
  | MessageRow
  | { kind: "beginning" }
  | { kind: "card"; card: Card }
  | { kind: "unsent"; entry: OutboxEntry }
  | { kind: "turn"; status: AgentStatus; receipts: Card[] | undefined }
);

export interface RowSources {
  stretch: Stretch;
  /** What is happening now. Left out while an earlier part of the room is shown. */
  present?: { agents: AgentStatus[]; unsent: OutboxEntry[] };
  myId: string;
  firstUnreadSeq?: number;
}

const RUN_MS = 5 * 60_000;
const NOBODY = { agents: [], unsent: [] };

/** What a room shows, top to bottom. Open cards come last, where the reader and their thumb are. */
export function rowsOf({ stretch, present, myId, firstUnreadSeq }: RowSources): Row[] {
  const { messages, cards } = stretch;
  const { agents, unsent } = present ?? NOBODY;
  const endings = new Map(messages.filter(endsTurn).map(({ turnId, id }) => [turnId, id]));
  const busy = agents.filter(({ turn, queued }) => (turn && !endings.has(turn.id)) || queued > 0);
  const running = new Set(busy.map(({ turn }) => turn?.id));
  const placed = placeCards(cards, ({ state, turnId, afterSeq }) => {
    if (state === "open") return present ? "last" : afterSeq;
    return turnId && (endings.has(turnId) || running.has(turnId)) ? turnId : afterSeq;
  });
  const cardRows = (place: string | number): Row[] =>
    (placed.get(place) ?? []).map((card) => ({ kind: "card", key: card.id, card }));
  const arrived = new Set(unsent.length > 0 ? messages.map(keyOf) : []);

  return [
    ...(firstSeq(stretch) === 1 ? [{ kind: "beginning", key: "beginning" } as const, ...cardRows(0)] : []),
    ...messages.flatMap((message, index): Row[] => [
      {
        kind: "message",
        key: keyOf(message),
        message,
        receipts: message.turnId && endsTurn(message) ? placed.get(message.turnId) : undefined,
        unreadBy: agents.find((status) => isHeldUp(message, status)),
        startsUnread: message.seq === firstUnreadSeq,
        ...continuity(messages[index - 1], message),
      },
      ...cardRows(message.seq),
    ]),
    ...unsent
      .map((entry) => ({ kind: "unsent", key: `${myId} ${entry.clientId}`, entry }) as const)
      .filter(({ key }) => !arrived.has(key)),
    ...busy.map((status): Row => {
      const turn = status.turn && !endings.has(status.turn.id) ? status.turn : null;
      return {
        kind: "turn",
        key: status.agent.id,
        status: { ...status, turn },
        receipts: turn ? placed.get(turn.id) : undefined,
      };
    }),
    ...cardRows("last"),
  ];
}

/** Names can be left out only between two, and only if nobody else has spoken here. */
export function needsNames(members: Author[], messages: Message[]): boolean {
  return members.length > 2 || messages.some(({ author }) => !members.some(({ id }) => id === author.id));
}

/** The same before and after a message is delivered, so that its row stays put. */
function keyOf({ author, clientId }: Message): string {
  return `${author.id} ${clientId}`;
}

function isHeldUp({ id }: Message, { queuedMessageIds = [], turn, state, wait }: AgentStatus): boolean {
  return queuedMessageIds.indexOf(id) >= (turn || wait || state === "offline" ? 0 : 1);
}

function endsTurn({ turnId, kind, part }: Message): boolean {
  return turnId !== null && kind !== "text" && (part?.number ?? 1) === 1;
}

function placeCards(cards: Card[], placeOf: (card: Card) => string | number): Map<string | number, Card[]> {
  const placed = new Map<string | number, Card[]>();
  for (const card of cards) placed.set(placeOf(card), [...(placed.get(placeOf(card)) ?? []), card]);
  return placed;
}

function continuity(
  before: Message | undefined,
  message: Message,
): Pick<MessageRow, "startsDay" | "startsRun" | "quotes"> {
  const [then, now] = [new Date(before?.createdAt ?? 0), new Date(message.createdAt)];
  const startsDay = then.getDate() !== now.getDate() || +now - +then >= 86_400_000;
  const sameVoice =
    before?.author.id === message.author.id && before.kind !== "notice" && !before.wakeup && +now - +then < RUN_MS;
  const isObvious = message.kind !== "text" && (message.replyTo?.id === before?.id || !endsTurn(message));
  return { startsDay, startsRun: startsDay || !sameVoice, quotes: message.replyTo !== null && !isObvious };
}
