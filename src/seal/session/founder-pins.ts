import { z } from "zod";
import { withFileLock } from "../../local/file-lock.ts";
import { formatVersion, readJsonFile, writeJsonFile } from "../../local/json-file.ts";
import { signerOf } from "../envelope/envelope.ts";
import type { Destination } from "./destination.ts";

const Pin = z.object({ founder: z.string(), pinnedAt: z.string() });
export type FounderPin = z.infer<typeof Pin>;

const Pins = z.object({ version: formatVersion(1), mirrors: z.record(z.string(), Pin) });

/** The founder that this mirror had when it was first used from here. On first use, the one it has now. */
export async function pinnedFounder(path: string, { pinName, mirror }: Destination): Promise<FounderPin> {
  const pinned = (await readJsonFile(path, Pins))?.mirrors[pinName];
  if (pinned) return pinned;
  const seen = { founder: signerOf((await mirror.info()).founding), pinnedAt: new Date().toISOString() };
  return withFileLock(path, async () => {
    const mirrors = { [pinName]: seen, ...(await readJsonFile(path, Pins))?.mirrors };
    await writeJsonFile(path, { version: 1, mirrors });
    return mirrors[pinName] ?? seen;
  });
}
