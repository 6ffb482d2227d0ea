import type { Socket } from "node:net";
import { z } from "zod";

/**
 * A connection carries one line of JSON each way.
 * These two shapes, and the method `status`, may only gain optional fields: they are how versions meet.
 */
export const requestSchema = z.object({
  version: z.string(),
  /** The caller's CANARY_GATEWAY. */
  gateway: z.string().optional(),
  /** The stamp of the book that the caller wants the demo to hold, or "" for the demo's own. */
  book: z.string().optional(),
  method: z.string(),
  input: z.unknown(),
});

export const replySchema = z.union([
  z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
  z.object({ result: z.looseObject({}) }),
]);

export type Request = z.infer<typeof requestSchema>;
export type Reply = z.infer<typeof replySchema>;

/** Gives nothing if the other side closes first, or sends more than `maxLength`. */
export function readLine(socket: Socket, maxLength = Infinity): Promise<string | undefined> {
  return new Promise((resolve) => {
    let text = "";
    socket.on("error", () => {}).on("close", () => resolve(undefined));
    socket.setEncoding("utf8").on("data", (chunk: string) => {
      text += chunk;
      if (text.length > maxLength) socket.destroy();
      else if (chunk.includes("\n")) resolve(text.slice(0, text.indexOf("\n")));
    });
  });
}
