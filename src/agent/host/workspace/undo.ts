import { conflict } from "../../../http/http-error.ts";
import type { UndoPlan } from "../../../protocol/review.ts";
import type { RoomFolder } from "./checkout.ts";
import { digest } from "./comparison.ts";
import { type Journal, turnIn } from "./journal.ts";
import type { Conversations, JournalFile, KeptTurn } from "./journal-file.ts";
import { move, planReversal, type Reversal, refuseConflicts, type Step } from "./reversal.ts";
import { snapshotsOf } from "./snapshots.ts";

/** The room's conversations, as their owner holds them. */
export interface Rewindable {
  current(): Conversations;
  /** Ends the live sessions, so that the next turn resumes from these. */
  goTo(conversations: Conversations): Promise<void>;
}

export function planUndo(journal: Journal, turnId: string): Promise<UndoPlan> {
  return journal.betweenTurns(async (file) => {
    if (turnIn(file, turnId).undone) throw conflict("undone", "This turn is already undone.");
    return (await plan(journal, file, turnId)).shown;
  });
}

/** Undoing a turn again changes nothing, and names the turns that went with it. */
export function undo(journal: Journal, room: Rewindable, turnId: string, revision?: string): Promise<UndoPlan> {
  return journal.betweenTurns(async (file) => {
    if (turnIn(file, turnId).undone) {
      const turnIds = file.undos.find((each) => each.turnIds.includes(turnId))?.turnIds ?? [turnId];
      return { revision: revision ?? "", turnIds, files: [], conflicts: [], unkept: [] };
    }
    const { shown, turns, folder, reversal, since } = await plan(journal, file, turnId);
    refuseConflicts(shown.conflicts);
    if (revision && revision !== shown.revision)
      throw conflict("plan_changed", "The room has moved on since you looked. Look at what would change again.");
    const step = reversal && (await carryOut(folder, reversal, since));
    const conversations = room.current();
    // After New session, the conversation to go back to is where that one began.
    const earliest = turns.find((turn) => turn.conversations.beganAtSeq === conversations.beganAtSeq);
    if (earliest) await room.goTo(earliest.conversations);
    file.undos.push({
      project: folder.project,
      directory: folder.directory,
      turnIds: shown.turnIds,
      conversations,
      step,
    });
    mark(file, turns, true);
    await journal.save();
    return shown;
  });
}

/** Takes back the undo that took this turn, and any that was made after it. Gives the turns that are back. */
export function redo(journal: Journal, room: Rewindable, turnId: string): Promise<string[]> {
  return journal.betweenTurns(async (file) => {
    if (!turnIn(file, turnId).undone) return [turnId];
    const undos = file.undos.slice(file.undos.findIndex(({ turnIds }) => turnIds.includes(turnId)));
    const [first] = undos;
    if (!first?.turnIds.includes(turnId))
      throw conflict("moved_on", "Another turn has run since this one was undone, so it cannot be brought back.");
    const steps = undos.flatMap(({ step }) => step ?? []);
    const place = undos.find(({ step }) => step);
    if (place) await reverse(journal.folderOf(place), steps);
    if (first.conversations.beganAtSeq === room.current().beganAtSeq) await room.goTo(first.conversations);
    const turnIds = undos.flatMap((each) => each.turnIds);
    file.undos.splice(-undos.length);
    mark(
      file,
      file.turns.filter(({ id }) => turnIds.includes(id)),
      false,
    );
    await journal.save();
    return turnIds;
  });
}

/** Takes steps back, or refuses. Gives that as a step of its own, if there was anything to do. */
export async function reverse(folder: RoomFolder, steps: Step[]): Promise<Step | undefined> {
  const reversal = await planReversal(folder, steps);
  refuseConflicts(reversal.conflicts);
  return carryOut(folder, reversal, steps[0]?.at ?? Date.now());
}

async function carryOut(folder: RoomFolder, { moves, now }: Reversal, since: number): Promise<Step | undefined> {
  if (moves.length === 0) return undefined;
  const snapshots = snapshotsOf(folder);
  const [at, paths] = [Date.now(), moves.map(({ path }) => path)];
  await move(folder, { git: (index) => snapshots.git(index), prefix: await snapshots.prefix() }, moves, since);
  return { before: now.tree, after: (await snapshots.take(paths)).tree, at, paths };
}

interface Planned {
  shown: UndoPlan;
  turns: KeptTurn[];
  folder: RoomFolder;
  reversal: Reversal | undefined;
  since: number;
}

async function plan(journal: Journal, file: JournalFile, turnId: string): Promise<Planned> {
  const first = turnIn(file, turnId);
  const turns = file.turns.slice(file.turns.indexOf(first)).filter(({ undone }) => !undone);
  const unrecorded = turns.find(({ problem }) => problem);
  if (unrecorded)
    throw conflict("no_snapshot", `This cannot be undone, since no snapshot was taken. ${unrecorded.problem}`);
  if (file.turns.at(-1)?.directory !== first.directory || turns.some(({ directory }) => directory !== first.directory))
    throw conflict("moved", "This turn ran in a directory that the room has left since, so it cannot be undone.");
  const folder = journal.folderOf(first);
  const steps = turns.flatMap(({ step }) => step ?? []);
  const reversal = steps.length > 0 ? await planReversal(folder, steps) : undefined;
  const turnIds = turns.map(({ id }) => id);
  const { moves = [], conflicts = [] } = reversal ?? {};
  const shown: UndoPlan = {
    revision: digest([turnIds, moves]),
    turnIds,
    files: moves.map(({ path, from, to }) => ({ path, action: !to ? "remove" : from ? "revert" : "recreate" })),
    conflicts,
    unkept: [
      ...new Set(
        turns.flatMap(({ unkept = [], step }) => [...unkept.map(({ path }) => path), ...(step?.spared ?? [])]),
      ),
    ],
  };
  return { shown, turns, folder, reversal, since: steps[0]?.at ?? first.at };
}

function mark(file: JournalFile, turns: KeptTurn[], undone: boolean): void {
  for (const turn of turns) turn.undone = undone;
  const seqs = turns.map(({ seq }) => seq);
  file.undoneSeqs = [...file.undoneSeqs.filter((seq) => !seqs.includes(seq)), ...(undone ? seqs : [])];
}
