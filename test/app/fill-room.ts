import { appendMessage } from "../../src/hub/rooms/append-message.ts";

const ENDINGS = [
  "",
  " With **bold**, `code` and enough words to wrap over a second line on a phone.",
  "\n\n- one\n- two",
  "\n\n```ts\nconst answer = 42;\n```",
];

/** Stores "Message 1." and so on, in mixed heights, by the room's members in turn. They start no turns. */
export function fillRoom({ hub }, room, count) {
  return hub.write(async (write) => {
    for (let number = 1; number <= count; number++) {
      const author = room.members[number % room.members.length];
      const text = `Message ${number}.${ENDINGS[(number % 7) % ENDINGS.length]}`;
      await appendMessage(write, { roomId: room.id, author, kind: "text", text });
    }
  });
}
