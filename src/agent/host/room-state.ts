import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { privateDirectory } from "../../local/home.ts";
import { formatVersion, readJsonFile, writeJsonFile } from "../../local/json-file.ts";
import { sessionRule } from "../approvals/session-rules.ts";
import { type Place, place } from "./workspace/place.ts";

/** A Claude session as it stood at the end of its last finished turn. */
const conversation = z.object({
  checkpoint: z.object({ sessionId: z.string(), messageId: z.string() }).optional(),
  /** It knows the room up to this message. */
  seenSeq: z.number(),
});
export type Conversation = z.infer<typeof conversation>;

const roomState = z.object({
  version: formatVersion(1),
  beganAtSeq: z.number(),
  place: place.optional(),
  /** The owner's turns and everyone else's never share a session. */
  owner: conversation,
  guest: conversation,
  rules: z.array(sessionRule),
  /** Recent messages whose turn finished with no answer. */
  unansweredSeqs: z.array(z.number()),
});
export type RoomState = z.infer<typeof roomState>;

export function freshState(beganAtSeq: number): RoomState {
  const start = { seenSeq: beganAtSeq };
  return { version: 1, beganAtSeq, owner: { ...start }, guest: { ...start }, rules: [], unansweredSeqs: [] };
}

export function readRoomState(agentFolder: string, roomId: string): Promise<RoomState | undefined> {
  return readJsonFile(statePath(agentFolder, roomId), roomState);
}

export function saveRoomState(agentFolder: string, roomId: string, state: RoomState): Promise<void> {
  return writeJsonFile(statePath(agentFolder, roomId), state);
}

/** The places of the rooms that have had no turn since a time. */
export async function placesUnusedSince(agentFolder: string, time: number): Promise<Place[]> {
  const folder = privateDirectory(agentFolder, "rooms");
  const places: Place[] = [];
  for (const name of (await readdir(folder)).filter((each) => each.endsWith(".json"))) {
    if ((await stat(join(folder, name))).mtimeMs >= time) continue;
    const place = (await readJsonFile(join(folder, name), roomState))?.place;
    if (place) places.push(place);
  }
  return places;
}

function statePath(agentFolder: string, roomId: string): string {
  return join(agentFolder, "rooms", `${encodeURIComponent(roomId)}.json`);
}
