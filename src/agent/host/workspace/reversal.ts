import { randomUUID } from "node:crypto";
import { chmod, lstat, readdir, rm, rmdir } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import type { Git } from "../../../core/git.ts";
import { conflict } from "../../../http/http-error.ts";
import type { RoomFolder } from "./checkout.ts";
import { changesIn, diffArguments, type Entry, entry, putEntries, rowsOf, sameEntry } from "./comparison.ts";
import { lookAt } from "./on-disk.ts";
import { type Snapshot, snapshotsOf } from "./snapshots.ts";

const NAMED_CONFLICTS = 20;

/** Something that changed files, between two snapshots. With `paths`, only those are its doing. */
export interface Step {
  before: string;
  after: string;
  /** When it began. */
  at: number;
  paths?: string[];
  /** What it moved in from where no snapshot sees. That stays. */
  spared?: string[];
}

/** With no `to`, the file is removed. */
export interface Move {
  path: string;
  from?: Entry;
  to?: Entry;
}

export interface Reversal {
  moves: Move[];
  /** The paths at which it would overwrite something that these steps did not make. */
  conflicts: string[];
  now: Snapshot;
}

/** How to take back these steps, which are in order, and nothing else. */
export async function planReversal(folder: RoomFolder, steps: Step[]): Promise<Reversal> {
  const snapshots = snapshotsOf(folder);
  /** For each path, what it was at first and what each step left. Anything else is someone's own edit. */
  const states = new Map<string, (Entry | undefined)[]>();
  const interrupted = new Set<string>();
  for (const step of steps) {
    const trees = await snapshots.trees(step.before, step.after);
    const [only, spared] = [step.paths && new Set(step.paths), new Set(step.spared)];
    for (const { path, before, after } of changesIn(await trees.git(diffArguments(trees, "--raw", "-z")))) {
      if (only && !only.has(path)) continue;
      if (spared.has(path)) {
        states.set(path, [after]);
        continue;
      }
      const known = states.get(path) ?? [before];
      if (!known.some((state) => sameEntry(state, before))) interrupted.add(path);
      states.set(path, [...known, after]);
    }
  }

  const now = await snapshots.take([...states.keys()]);
  const present = await entriesIn(await snapshots.git(), now.tree, await snapshots.prefix());
  const moves: Move[] = [];
  const conflicts = new Set<string>();
  for (const [path, known] of states) {
    const [from, to] = [present.get(path), known[0]];
    if (sameEntry(from, to)) continue;
    moves.push({ path, from, to });
    if (interrupted.has(path) || !known.some((state) => sameEntry(state, from))) conflicts.add(path);
  }
  for (const path of await obstacles(folder.directory, moves)) conflicts.add(path);
  return { moves: moves.sort((a, b) => (a.path < b.path ? -1 : 1)), conflicts: [...conflicts].sort(), now };
}

export function refuseConflicts(conflicts: string[]): void {
  if (conflicts.length === 0) return;
  const more = conflicts.length > NAMED_CONFLICTS ? `, and ${conflicts.length - NAMED_CONFLICTS} more` : "";
  const named = conflicts.slice(0, NAMED_CONFLICTS).join(", ");
  throw conflict("changed_since", `Nothing was changed, because that would overwrite later edits to: ${named}${more}.`);
}

/** What is on the disk where a file has to go, and is neither that file nor about to be removed. */
export async function obstacles(directory: string, moves: Move[]): Promise<string[]> {
  const leaving = new Set(moves.flatMap(({ path, to }) => (to ? [] : path)));
  const arriving = moves.flatMap(({ path, from, to }) => (to && !from ? path : []));
  const parents = await lookAt(directory, [...new Set(arriving.flatMap(parentsOf))]);
  const notFolders = parents.flatMap(({ path, stamp, folder }) => (stamp && !folder ? path : []));
  const found = [...notFolders];
  const reachable = arriving.filter((path) => !parentsOf(path).some((parent) => notFolders.includes(parent)));
  for (const { path, stamp, folder } of await lookAt(directory, reachable))
    if (stamp) found.push(...(folder ? await filesUnder(directory, path) : [path]));
  return found.filter((path) => !leaving.has(path));
}

/**
 * Carries out moves, with a git that has their objects. A folder that this empties is removed if it was made `since`.
 * A file that is replaced keeps its permissions, but for whether it can be run.
 */
export async function move(
  { directory, store }: RoomFolder,
  source: { git(indexFile: string): Git | Promise<Git>; prefix: string },
  moves: Move[],
  since: number,
): Promise<void> {
  const removed = moves.flatMap(({ path, to }) => (to ? [] : path));
  for (const path of removed) await rm(join(directory, path), { force: true });
  const written = moves.flatMap(({ path, from, to }) => (to ? { path, from, to } : []));
  const permissions = new Map<string, number>();
  for (const { path, from, to } of written) {
    if (!from?.mode.startsWith("100") || !to.mode.startsWith("100")) continue;
    const { mode } = await lstat(join(directory, path));
    const runs = to.mode === "100755" ? (mode & 0o444) >> 2 : 0;
    permissions.set(path, from.mode === to.mode ? mode & 0o777 : (mode & 0o666) | runs);
  }

  const indexFile = join(store, `index-${randomUUID()}`);
  try {
    const git = await source.git(indexFile);
    await putEntries(
      git,
      written.map(({ path, to }) => [source.prefix + path, to]),
    );
    if (written.length > 0) await git(["checkout-index", "--all", "--force"]);
  } finally {
    await rm(indexFile, { force: true });
  }
  for (const [path, mode] of permissions) await chmod(join(directory, path), mode);
  for (const parent of [...new Set(removed.flatMap(parentsOf))].sort().reverse()) {
    const found = await lstat(join(directory, parent)).catch(() => undefined);
    if (found?.isDirectory() && found.birthtimeMs >= since) await rmdir(join(directory, parent)).catch(() => {});
  }
}

/** By path from the room's directory. */
export async function entriesIn(git: Git, tree: string, prefix: string): Promise<Map<string, Entry | undefined>> {
  const rows = rowsOf(await git(["ls-tree", "-r", "-z", tree]));
  return new Map(
    rows.map((row) => {
      const tab = row.indexOf("\t");
      const [mode, , id] = row.slice(0, tab).split(" ");
      return [row.slice(tab + 1 + prefix.length), entry(mode, id)];
    }),
  );
}

function parentsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === "." ? [] : [...parentsOf(parent), parent];
}

async function filesUnder(directory: string, path: string): Promise<string[]> {
  const found = await readdir(join(directory, path), { recursive: true, withFileTypes: true });
  return found.flatMap((each) => (each.isDirectory() ? [] : relative(directory, join(each.parentPath, each.name))));
}
