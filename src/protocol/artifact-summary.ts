import { z } from "zod";
import { author } from "./accounts.ts";
import { id, time } from "./values.ts";

/** Apart from the rest, since an event carries it, and the app loads every event's schema at its start. */
export const artifactSummary = z.object({
  id,
  roomId: id,
  kind: z.enum(["chess", "form", "images"]),
  title: z.string(),
  state: z.enum(["open", "closed"]),
  /** Counts from 1. Every change makes the next. */
  version: z.number(),
  /** How it stands, in a few words: "Black to move", "2 responses". */
  status: z.string(),
  /** What made this version: "Played e4". */
  lastChange: z.object({ by: author, at: time, summary: z.string() }),
  createdBy: author,
  createdAt: time,
});
