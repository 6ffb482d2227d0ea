import { api, type Message } from "../client/index.ts";
import { LIMITS } from "../protocol/values.ts";
import type { AgentLink } from "./link.ts";

/** The owner's last message in the most recently active of the agent's rooms that has one. */
export async function ownersLastMessage({ hub, agent }: AgentLink): Promise<Message | undefined> {
  const isOwner = ({ id }: { id: string }): boolean => id === agent.owner.id;
  for (const { id, lastSeq, members } of (await hub.call(api.listRooms)).items) {
    if (!members.some(isOwner)) continue;
    const query = { before: lastSeq + 1, limit: LIMITS.pageItems };
    const found = (await hub.call(api.listMessages, { params: { id }, query })).items.findLast(({ author }) =>
      isOwner(author),
    );
    if (found) return found;
  }
  return undefined;
}
