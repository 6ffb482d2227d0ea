import type { AgentStatus } from "../../protocol/agents.ts";
import { excerptOf } from "../../protocol/excerpt.ts";
import type { Message } from "../../protocol/messages.ts";
import type { Room } from "../../protocol/rooms.ts";

export function withMessage(room: Room, message: Message, myId: string | undefined): Room {
  const { seq, author, createdAt, mentions } = message;
  if (seq <= room.lastSeq) return room;
  const next = {
    ...room,
    lastSeq: seq,
    lastActivityAt: createdAt,
    lastMessage: { author, excerpt: excerptOf(message) },
    mentioned: room.mentioned || mentions.some((id) => id === myId),
  };
  return readUpTo(next, author.id === myId ? seq : 0);
}

export function readUpTo(room: Room, seq: number): Room {
  const readSeq = Math.max(room.readSeq, seq);
  const unread = Math.max(0, room.lastSeq - readSeq);
  return { ...room, readSeq, unread, mentioned: room.mentioned && unread > 0 };
}

export function withStatus(room: Room, status: AgentStatus): Room {
  return { ...room, agents: room.agents.map((each) => (each.agent.id === status.agent.id ? status : each)) };
}
