import { session } from "../connection/session.ts";
import { startStream } from "../connection/stream.ts";
import { atTheDoor } from "../sign-in/link-code.ts";

export async function start(): Promise<void> {
  if (session && !atTheDoor) startStream();
}
