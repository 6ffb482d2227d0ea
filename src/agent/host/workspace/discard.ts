import { randomUUID } from "node:crypto";
import { gitAt } from "../../../core/git.ts";
import { conflict, notFound } from "../../../http/http-error.ts";
import { type Checkout, checkoutOf } from "./checkout.ts";
import { type Change, dropFromIndex, type Entry, putEntries, stagedIn, versionOf } from "./comparison.ts";
import { type Journal, turnIn } from "./journal.ts";
import type { JournalFile } from "./journal-file.ts";
import { entriesIn, move, obstacles, refuseConflicts } from "./reversal.ts";
import { snapshotsOf } from "./snapshots.ts";
import { CHANGED_SINCE, uncommittedChanges } from "./uncommitted.ts";
import { reverse } from "./undo.ts";

const SUBMODULE = "160000";

type Discard = Omit<JournalFile["discards"][number], "id">;

/** A file as its reader saw it. */
export interface Seen {
  path: string;
  version: string;
}

/** Makes one file what HEAD has, on the disk and in the index. Gives the id by which that is taken back. */
export function discardUncommitted(journal: Journal, checkout: Checkout, seen: Seen): Promise<string> {
  return journal.betweenTurns(async (file) => {
    const { project, directory, prefix } = checkout;
    const change = chosen((await uncommittedChanges(checkout)).files, seen);
    const paths = pathsOf(change);
    const snapshots = snapshotsOf(checkout);
    const [at, { tree: before }] = [Date.now(), await snapshots.take(paths)];
    const present = await entriesIn(await snapshots.git(), before, await snapshots.prefix());
    const original = change.oldPath ?? change.path;
    const moves = paths.map((path) => ({
      path,
      from: present.get(path),
      to: path === original ? change.before : undefined,
    }));
    // What git calls deleted can be there all the same, as an ignored file.
    const hidden = change.status !== "modified" && change.before && present.has(original) ? [original] : [];
    refuseConflicts([...hidden, ...(await obstacles(directory, moves))]);

    const index = await stagedIn(gitAt(checkout));
    const staged = paths.flatMap((path) => pair(path, index.get(prefix + path)));
    await setStaged(checkout, paths, pair(original, change.before));
    await move(checkout, { git: (indexFile) => gitAt({ ...checkout, indexFile }), prefix }, moves, 0);
    const step = { before, after: (await snapshots.take(paths)).tree, at, paths };
    return keep(journal, file, { project, directory, step, staged });
  });
}

/** Takes back what one turn did to one file. */
export async function discardOfTurn(journal: Journal, turnId: string, seen: Seen): Promise<string> {
  const paths = pathsOf(chosen((await journal.changesOf(turnId)).comparison?.files ?? [], seen));
  return journal.betweenTurns(async (file) => {
    const { project, directory, step: made } = turnIn(file, turnId);
    const step = made && (await reverse(journal.folderOf({ project, directory }), [{ ...made, paths, spared: [] }]));
    if (!step) throw conflict("discarded", "This file is already as it was before the turn.");
    return keep(journal, file, { project, directory, step });
  });
}

export function restoreDiscarded(journal: Journal, id: string): Promise<void> {
  return journal.betweenTurns(async (file) => {
    const discard = file.discards.find((each) => each.id === id);
    if (!discard) throw notFound("discarded change");
    const folder = journal.folderOf(discard);
    await reverse(folder, [discard.step]);
    if (discard.staged) await setStaged(await checkoutOf(folder), discard.step.paths ?? [], discard.staged);
    file.discards.splice(file.discards.indexOf(discard), 1);
    await journal.save();
  });
}

function chosen(files: Change[], { path, version }: Seen): Change {
  const change = files.find((each) => each.path === path);
  if (!change || versionOf(change) !== version) throw conflict("changed_since", CHANGED_SINCE);
  if (change.conflicted)
    throw conflict("conflicted", "This file is in an unresolved merge. Ask the agent to resolve it.");
  if (change.position === undefined || [change.before?.mode, change.after?.mode].includes(SUBMODULE))
    throw conflict("not_kept", "Canon can keep no copy of this, so it will not discard it. Ask the agent to.");
  return change;
}

function pathsOf({ path, oldPath }: Change): string[] {
  return oldPath ? [oldPath, path] : [path];
}

function pair(path: string, entry: Entry | undefined): [string, Entry][] {
  return entry ? [[path, entry]] : [];
}

async function setStaged(checkout: Checkout, paths: string[], entries: [string, Entry][]): Promise<void> {
  const git = gitAt(checkout);
  await putEntries(
    git,
    entries.map(([path, entry]) => [checkout.prefix + path, entry]),
  );
  await dropFromIndex(
    git,
    paths.flatMap((path) => (entries.some(([kept]) => kept === path) ? [] : checkout.prefix + path)),
  );
}

async function keep(journal: Journal, file: JournalFile, discard: Discard): Promise<string> {
  const id = randomUUID();
  file.discards.push({ ...discard, id });
  await journal.save();
  return id;
}
