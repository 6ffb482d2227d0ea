import { api, type Message, untilAnswered } from "../../client/index.ts";
import type { Turn } from "../../protocol/host.ts";
import { isAddressed } from "../../protocol/messages.ts";
import { LIMITS } from "../../protocol/values.ts";
import type { AgentLink } from "../link.ts";

const MAX_MESSAGES = 40;

export interface Gap {
  agentId: string;
  turn: Turn;
  /** The session knows the room up to this message. */
  seenSeq: number;
  unansweredSeqs: readonly number[];
  undoneSeqs: readonly number[];
}

export async function fetchHistory({ hub }: AgentLink, gap: Gap, signal: AbortSignal): Promise<Message[]> {
  const { message, room } = gap.turn;
  const between = message.seq - gap.seenSeq - 1;
  const onlyOwnAnswer = between === 1 && gap.seenSeq > gap.turn.settings.beganAtSeq && room.members.length === 2;
  if (between <= 0 || onlyOwnAnswer) return [];
  const query = { after: Math.max(gap.seenSeq, message.seq - 1 - MAX_MESSAGES), limit: LIMITS.pageItems };
  const request = { params: { id: room.id }, query, signal };
  return unseen((await untilAnswered(() => hub.call(api.listMessages, request), signal)).items, gap);
}

/**
 * What the room said between a session's last turn and this one. An answer or a steer counts as said right after its question.
 * A request that was stopped, failed or was cleared is left out, so that nobody's later turn carries it out.
 * So is an undone turn.
 */
export function unseen(messages: Message[], { agentId, turn, seenSeq, unansweredSeqs, undoneSeqs }: Gap): Message[] {
  const questionOf = ({ author, turnId, replyTo }: Message): number | undefined =>
    author.id === agentId && turnId ? replyTo?.seq : undefined;
  const ended = (kind: Message["kind"]): (number | undefined)[] =>
    messages.filter((each) => each.kind === kind).map(questionOf);
  const finished = new Set([...ended("turn_complete"), ...unansweredSeqs]);
  const broken = new Set(ended("notice"));
  const membersAt = ({ seq }: Message): number =>
    messages.find((each) => each.seq > seq && each.membersBefore)?.membersBefore ?? turn.room.members.length;
  const isRequest = (each: Message): boolean =>
    each.kind !== "turn_complete" && isAddressed(agentId, each, membersAt(each));
  const position = (each: Message): number => questionOf(each) ?? each.readIn?.seq ?? each.seq;
  return messages
    .filter(
      (each) =>
        each.kind !== "notice" &&
        !each.withdrawn &&
        !undoneSeqs.includes(position(each)) &&
        !each.wakeup?.job &&
        position(each) > seenSeq &&
        position(each) < turn.message.seq,
    )
    .filter((each) => finished.has(each.readIn?.seq ?? each.seq) || !(isRequest(each) || broken.has(each.seq)))
    .sort((a, b) => position(a) - position(b) || a.seq - b.seq);
}
