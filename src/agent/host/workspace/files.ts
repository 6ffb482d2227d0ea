import { constants, open, readdir, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, relative } from "node:path";
import { LRUCache } from "lru-cache";
import { gitAt } from "../../../core/git.ts";
import { forbidden, invalid, notFound } from "../../../http/http-error.ts";
import { isInside } from "../../../local/paths.ts";
import type { FileContent } from "../../../protocol/review.ts";
import { checkoutOf, inCanonHome, type RoomFolder, within } from "./checkout.ts";
import { rowsOf } from "./comparison.ts";
import { contentOf, MAX_IMAGE_BYTES } from "./file-content.ts";
import { bestMatches } from "./fuzzy.ts";
import { snapshotsOf } from "./snapshots.ts";

const MAX_MATCHES = 50;
const MAX_FOLDER_ENTRIES = 2_000;

export const DENIED = "A deny rule of the project names this file, so it is not shown.";

/** Says of a path from the room's directory whether a deny rule names it. */
export type IsDenied = (path: string) => boolean;

/** Long enough for the letters of one word to share a listing. */
const listings = new LRUCache<string, Promise<string[]>>({ max: 4, ttl: 3_000, ttlAutopurge: true });

export async function findFiles(folder: RoomFolder, isDenied: IsDenied, query: string): Promise<string[]> {
  const listing = listings.get(folder.directory) ?? listFiles(folder);
  if (!listings.has(folder.directory)) listings.set(folder.directory, listing);
  const isPrivate = inCanonHome(folder);
  const found: string[] = [];
  for (const path of bestMatches(await listing, query)) {
    if (!isPrivate(path) && !isDenied(path)) found.push(path);
    if (found.length === MAX_MATCHES) break;
  }
  return found;
}

export async function listFolder(
  folder: RoomFolder,
  isDenied: IsDenied,
  path: string,
): Promise<{ entries: { name: string; folder: boolean }[]; truncated: boolean }> {
  const real = await served(folder, isDenied, path);
  if (!(await stat(real)).isDirectory()) throw invalid("That is a file, not a folder.");
  const isPrivate = inCanonHome(folder);
  const shown = (await readdir(real, { withFileTypes: true })).filter(({ name }) => {
    const inRoom = relative(folder.directory, join(real, name));
    return name !== ".git" && !isPrivate(inRoom) && !isDenied(inRoom);
  });
  const entries = await Promise.all(
    shown.slice(0, MAX_FOLDER_ENTRIES).map(async (each) => {
      const target = each.isSymbolicLink() ? await stat(join(real, each.name)).catch(() => each) : each;
      return { name: each.name, folder: target.isDirectory() };
    }),
  );
  entries.sort((a, b) => Number(b.folder) - Number(a.folder) || a.name.localeCompare(b.name, "en", { numeric: true }));
  return { entries, truncated: shown.length > entries.length };
}

export async function readRoomFile(folder: RoomFolder, isDenied: IsDenied, path: string): Promise<FileContent> {
  // A pipe would block the opening, and a link put there meanwhile would lead elsewhere.
  const file = await open(
    await served(folder, isDenied, path),
    constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW,
  );
  try {
    const stats = await file.stat();
    if (!stats.isFile())
      throw invalid(stats.isDirectory() ? "That is a folder, not a file." : "That is no ordinary file.");
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(Math.min(stats.size, MAX_IMAGE_BYTES)) });
    return contentOf(buffer.subarray(0, bytesRead), stats.size);
  } finally {
    await file.close();
  }
}

/** Where a path from the hub really leads. Both its name and that place must be ones that may be served. */
async function served(folder: RoomFolder, isDenied: IsDenied, path: string): Promise<string> {
  const check = (full: string): void => {
    const inRoom = relative(folder.directory, full);
    if (isAbsolute(path) || !isInside(folder.directory, full))
      throw forbidden("That is outside this room's directory.");
    if (inCanonHome(folder)(inRoom) || /(^|\/)\.git(\/|$)/i.test(inRoom))
      throw forbidden("Canon's own files and git's are not shown.");
    if (inRoom && isDenied(inRoom)) throw forbidden(DENIED);
  };
  check(join(folder.directory, path));
  const real = await realpath(join(folder.directory, path)).catch(() => {
    throw notFound("file");
  });
  check(real);
  return real;
}

async function listFiles(folder: RoomFolder): Promise<string[]> {
  const checkout = await checkoutOf(folder).catch(() => undefined);
  const snapshots = snapshotsOf(folder);
  const [git, prefix] = checkout
    ? [gitAt(checkout), checkout.prefix]
    : [await snapshots.git(join(folder.store, "no-index")), await snapshots.prefix()];
  const list = async (...flags: string[]): Promise<string[]> =>
    rowsOf(await git(["ls-files", "-z", ...flags, ...within({ prefix })]));
  const [all, deleted] = await Promise.all([list("--cached", "--others", "--exclude-standard"), list("--deleted")]);
  const there = new Set(all);
  for (const path of deleted) there.delete(path);
  return [...there].flatMap((path) => (path.endsWith("/") ? [] : path.slice(prefix.length)));
}
