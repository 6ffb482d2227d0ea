import { session } from "../connection/session.ts";
import { startStream } from "../connection/stream.ts";

export async function start(): Promise<void> {
  if (session) startStream();
}
