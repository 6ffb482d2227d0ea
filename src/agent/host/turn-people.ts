import type { Turn } from "../../protocol/host.ts";
import type { CardRequest, CardResult } from "../approvals/cards.ts";
import type { AgentAccount } from "../link.ts";
import type { HostContext } from "./context.ts";

export function isFromOwner({ message }: Turn, agent: AgentAccount): boolean {
  return message.author.id === agent.owner.id;
}

export function onlyOwnerReads({ room }: Turn, agent: AgentAccount): boolean {
  return room.members.every(({ id }) => id === agent.id || id === agent.owner.id);
}

export function putCard(
  { link, options }: HostContext,
  turn: Turn,
  card: Pick<CardRequest, "answerer" | "summary" | "details">,
  signal: AbortSignal,
): Promise<CardResult> {
  const request = { ...card, roomId: turn.room.id, turnId: turn.id, expiresInSeconds: options.cardTimeoutSeconds };
  return link.cards.ask(request, signal, "The turn was stopped.");
}
