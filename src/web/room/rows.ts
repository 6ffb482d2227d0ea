import type { OutboxEntry } from "../../client/outbox.ts";
import type { Author } from "../../protocol/accounts.ts";
import type { AgentStatus } from "../../protocol/agents.ts";
import type { Card } from "../../protocol/cards.ts";
import type { Message } from "../../protocol/messages.ts";
import type { TurnSummary } from "../../protocol/turns.ts";
import { firstSeq, type Stretch } from "../connection/stretch.ts";

/** What is drawn with a turn. */
export interface OfTurn {
  turn?: TurnSummary;
  /** Its closed cards. */
  receipts?: Card[];
  /** The messages that were read in the middle of it. They have no rows of their own. */
  steers?: Message[];
  isNewest?: boolean;
}

export interface MessageRow extends OfTurn {
  kind: "message";
  message: Message;
  /** The agent that it waits for, unless that one is about to take it. */
  unreadBy?: AgentStatus;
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
  | ({ kind: "turn"; status: AgentStatus } & OfTurn)
  | ({ kind: "silence"; turn: TurnSummary } & OfTurn)
);

export interface RowSources {
  stretch: Stretch;
  turns?: TurnSummary[];
  /** What is happening now. Left out while an earlier part of the room is shown. */
  present?: { agents: AgentStatus[]; unsent: OutboxEntry[] };
  myId: string;
  firstUnreadSeq?: number;
}

const RUN_MS = 5 * 60_000;
const NOBODY = { agents: [], unsent: [] };

/** What a room shows, top to bottom. Open cards come last, where the reader and their thumb are. */
export function rowsOf({ stretch, turns = [], present, myId, firstUnreadSeq }: RowSources): Row[] {
  const { messages, cards } = stretch;
  const { agents, unsent } = present ?? NOBODY;
  const endings = new Map(messages.filter(endsTurn).map(({ turnId, id }) => [turnId, id]));
  const busy = agents.filter(({ turn, queued }) => (turn && !endings.has(turn.id)) || queued > 0);
  const running = new Set(busy.map(({ turn }) => turn?.id));
  const byId = new Map(messages.map((message) => [message.id, message]));
  const silent = turns.filter(
    ({ id, state, readable, messageId }) =>
      readable !== "none" && state !== "running" && !endings.has(id) && !running.has(id) && byId.has(messageId),
  );
  const drawn = new Set([...endings.keys(), ...running, ...silent.map(({ id }) => id)]);
  const placed = grouped(cards, ({ state, turnId, afterSeq }) => {
    if (state === "open") return present ? "last" : afterSeq;
    return turnId && drawn.has(turnId) ? turnId : afterSeq;
  });
  const known = new Map(turns.filter(({ id }) => drawn.has(id)).map((turn) => [turn.id, turn]));
  const steersOf = (turn: TurnSummary | undefined): Message[] | undefined =>
    turn?.steeredBy.length && turn.readable !== "none" ? turn.steeredBy.flatMap((id) => byId.get(id) ?? []) : undefined;
  const steers = new Set([...known.values()].flatMap((turn) => steersOf(turn) ?? []));
  const newest = messages.findLast(endsTurn)?.turnId;
  const ofTurn = (id: string): OfTurn => {
    const turn = known.get(id);
    return { turn, receipts: placed.get(id), steers: steersOf(turn), isNewest: id === newest || running.has(id) };
  };
  const silences = grouped(silent, ({ messageSeq }) => messageSeq);
  const cardRows = (place: string | number): Row[] =>
    (placed.get(place) ?? []).map((card) => ({ kind: "card", key: card.id, card }));
  const arrived = new Set(unsent.length > 0 ? messages.map(keyOf) : []);
  const ownRows = messages.filter((message) => !steers.has(message));
  const previous = new Map(ownRows.map((message, index) => [message, ownRows[index - 1]]));
  const messageRow = (message: Message): Row => ({
    kind: "message",
    key: keyOf(message),
    message,
    ...(message.turnId && (endsTurn(message) ? ofTurn(message.turnId) : { turn: known.get(message.turnId) })),
    unreadBy: agents.find((status) => isHeldUp(message, status)),
    startsUnread: message.seq === firstUnreadSeq,
    ...continuity(previous.get(message), message),
  });
  const unsentRows = unsent
    .map((entry) => ({ kind: "unsent", key: `${myId} ${entry.clientId}`, entry }) as const)
    .filter(({ key }) => !arrived.has(key));
  // A turn can be many screens long, so what I have said since it began stays below it, in sight.
  const began = new Set(busy.flatMap(({ turn }) => (turn && !endings.has(turn.id) ? turn.messageId : [])));
  const isAtWork = began.size > 0;
  const lastOther = ownRows.findLastIndex(
    ({ id, author, kind }) => began.has(id) || author.id !== myId || kind !== "text",
  );
  const afterTurns = isAtWork ? ownRows.slice(lastOther + 1) : [];

  return [
    ...(firstSeq(stretch) === 1 ? [{ kind: "beginning", key: "beginning" } as const, ...cardRows(0)] : []),
    ...messages.flatMap((message): Row[] => [
      ...(steers.has(message) || afterTurns.includes(message) ? [] : [messageRow(message)]),
      ...(silences.get(message.seq) ?? []).map(
        (turn): Row => ({ kind: "silence", key: turn.id, ...ofTurn(turn.id), turn }),
      ),
      ...cardRows(message.seq),
    ]),
    ...(isAtWork ? [] : unsentRows),
    ...busy.map((status): Row => {
      const turn = status.turn && !endings.has(status.turn.id) ? status.turn : null;
      return {
        kind: "turn",
        key: status.agent.id,
        status: { ...status, turn },
        ...(turn && ofTurn(turn.id)),
      };
    }),
    ...afterTurns.map(messageRow),
    ...(isAtWork ? unsentRows : []),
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

export function endsTurn({ turnId, kind, part }: Message): boolean {
  return turnId !== null && kind !== "text" && (part?.number ?? 1) === 1;
}

function grouped<Item>(items: Item[], placeOf: (item: Item) => string | number): Map<string | number, Item[]> {
  const placed = new Map<string | number, Item[]>();
  for (const item of items) placed.set(placeOf(item), [...(placed.get(placeOf(item)) ?? []), item]);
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
