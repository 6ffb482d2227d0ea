import { z } from "zod";
import { api, newClientId, untilAnswered } from "../../client/index.ts";
import { pageInput, post, READS, readPage, WRITES } from "./this-room.ts";
import { type Verb, verb } from "./verb.ts";

const room_id = z.string().describe("From list_rooms");

export const otherRoomVerbs: Verb[] = [
  verb({
    name: "list_rooms",
    title: "List rooms",
    description: "The rooms that you are in, most recently active first.",
    scope: "owner",
    annotations: READS,
    input: z.object({}),
    async handler(_, { hub, signal }) {
      const { items } = await hub.call(api.listRooms, { signal });
      return items.map(({ id, title, members }) => ({ id, title, members: members.map(({ handle }) => handle) }));
    },
  }),
  verb({
    name: "read_room",
    title: "Read another room",
    description: "Messages of another room that you are in, oldest first, each with its speaker.",
    scope: "owner",
    annotations: READS,
    input: z.object({ room_id, ...pageInput }),
    handler: (input, context) => readPage(context, input.room_id, input),
  }),
  verb({
    name: "create_room",
    title: "Create a room",
    description: "Start a room with these members. Your owner is always one of them.",
    scope: "owner",
    annotations: WRITES,
    input: z.object({
      members: z.array(z.string()).describe("Their handles"),
      title: z.string().optional().describe("The room's title"),
    }),
    async handler({ members, title }, { hub, agent, signal }) {
      const body = { clientId: newClientId(), title, members: [agent.owner.handle, ...members] };
      return { id: (await untilAnswered(() => hub.call(api.createRoom, { body, signal }), signal)).id };
    },
  }),
  verb({
    name: "send_to_room",
    title: "Write to another room",
    description: "Post a message in another room that you are in.",
    scope: "owner",
    annotations: WRITES,
    input: z.object({ room_id, text: z.string().min(1).describe("Markdown") }),
    handler: (input, context) => post(context, input.room_id, input.text),
  }),
];
