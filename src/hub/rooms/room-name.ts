import type { Db } from "../tables.ts";
import { everyoneIn } from "./membership.ts";

const HANDLES_SHOWN = 4;

/** A room as the audit log names it: by its title, or else by who is in it now. */
export async function roomName(db: Db, roomId: string): Promise<string> {
  const room = await db.selectFrom("rooms").select("title").where("id", "=", roomId).executeTakeFirst();
  if (room?.title) return `“${room.title}”`;
  const handles = (await everyoneIn(db, { roomId })).map(({ handle }) => `@${handle}`);
  const rest = handles.length > HANDLES_SHOWN ? ` and ${handles.length - HANDLES_SHOWN} more` : "";
  return `the room of ${handles.slice(0, HANDLES_SHOWN).join(", ") || "nobody"}${rest}`;
}
