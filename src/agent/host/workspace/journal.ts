import PQueue from "p-queue";
import { conflict } from "../../../http/http-error.ts";
import { writeJsonFile } from "../../../local/json-file.ts";
import type { RoomFolder } from "./checkout.ts";
import { type Change, type Comparison, compare } from "./comparison.ts";
import { type JournalFile, journalPath, type KeptTurn, readJournal, trimmed } from "./journal-file.ts";
import { movedIn } from "./moved-in.ts";
import { snapshotsOf } from "./snapshots.ts";

export type InPlace = Pick<RoomFolder, "project" | "directory">;

/** What one room's turns did to its files, and where its conversations stood before each. One thing happens at a time. */
export class Journal {
  readonly #own: Pick<RoomFolder, "home" | "store">;
  readonly #path: string;
  readonly #queue = new PQueue({ concurrency: 1 });
  #file: JournalFile | undefined;
  #running: KeptTurn | undefined;

  constructor(own: Pick<RoomFolder, "home" | "store">, roomId: string) {
    this.#own = own;
    this.#path = journalPath(own.store, roomId);
  }

  /** Known once a turn has begun. */
  get undoneSeqs(): readonly number[] {
    return this.#file?.undoneSeqs ?? [];
  }

  folderOf({ project, directory }: InPlace): RoomFolder {
    return { ...this.#own, project, directory };
  }

  /** `describe` is called once any undo that is under way has ended. */
  begin(describe: () => Omit<KeptTurn, "at">): Promise<void> {
    return this.#use(async (file) => {
      this.#running = { ...describe(), at: Date.now() };
      this.#file = trimmed({ ...file, undos: [], turns: [...file.turns, this.#running] });
    });
  }

  /** Records the directory as what the running turn starts from, in place of any earlier record. */
  recordStart(): Promise<void> {
    return this.#use(async () => {
      const turn = this.#running;
      if (!turn) return;
      try {
        turn.at = Date.now();
        const { tree, unread, ignored } = await snapshotsOf(this.folderOf(turn)).take();
        Object.assign(turn, { open: { tree, unread: [...unread], ignored: [...ignored] }, problem: undefined });
        await this.save();
      } catch (error) {
        Object.assign(turn, { open: undefined, problem: (error as Error).message });
      }
    });
  }

  /** Gives what the turn changed. With `wrote` false, none of its writing calls ran. The caller then saves. */
  end(wrote: boolean): Promise<Change[]> {
    return this.#use(async () => {
      const turn = this.#running;
      this.#running = undefined;
      if (!turn) return [];
      if (!wrote) Object.assign(turn, { open: undefined, problem: undefined });
      await this.#close(turn);
      return turn.step ? (await this.#comparison(turn)).files : [];
    });
  }

  /** What a turn changed, or so far has. Nothing for a turn that wrote nothing. */
  changesOf(turnId: string): Promise<{ turn: KeptTurn; comparison?: Comparison }> {
    return this.#use(async (file) => {
      const kept = turnIn(file, turnId);
      const turn = kept === this.#running ? { ...kept } : kept;
      await this.#close(turn);
      if (turn.problem) throw conflict("no_snapshot", `What this turn changed was not recorded. ${turn.problem}`);
      return { turn, comparison: turn.step && (await this.#comparison(turn)) };
    });
  }

  /** For what changes files or conversations. No turn starts until it has ended. */
  betweenTurns<Result>(work: (file: JournalFile) => Promise<Result>): Promise<Result> {
    return this.#use((file) => {
      if (this.#running) throw conflict("turn_running", "A turn is running in this room. Stop it, or wait for it.");
      return work(file);
    });
  }

  async save(): Promise<void> {
    if (this.#file) await writeJsonFile(this.#path, this.#file);
  }

  #use<Result>(work: (file: JournalFile) => Promise<Result>): Promise<Result> {
    const run = async (): Promise<Result> => work(this.#file ?? (await this.#load()));
    return this.#queue.add(run, { throwOnTimeout: true });
  }

  /** A turn that a crash cut off gets its second snapshot now. */
  async #load(): Promise<JournalFile> {
    const file = await readJournal(this.#path);
    this.#file = file;
    const cutOff = file.turns.find(({ open }) => open);
    if (cutOff) await this.#close(cutOff).then(() => this.save());
    return file;
  }

  async #close(turn: KeptTurn): Promise<void> {
    const { open } = turn;
    if (!open) return;
    try {
      const snapshots = snapshotsOf(this.folderOf(turn));
      const before = { tree: open.tree, unread: new Map(open.unread), ignored: new Set(open.ignored) };
      const after = await snapshots.takeAfter(before);
      const prefix = await snapshots.prefix();
      turn.unkept = [...new Set([...before.unread.keys(), ...after.unread.keys()])].flatMap((path) => {
        const [was, is] = [before.unread.get(path), after.unread.get(path)];
        return was === is
          ? []
          : { path: path.slice(prefix.length), status: !was ? "added" : is ? "modified" : "deleted" };
      });
      if (after.tree !== before.tree || turn.unkept.length > 0) {
        const spared = await movedIn(turn.directory, await snapshots.trees(before.tree, after.tree), turn.at);
        turn.step = { before: before.tree, after: after.tree, at: turn.at, spared };
      }
    } catch (error) {
      turn.problem = (error as Error).message;
    }
    turn.open = undefined;
  }

  async #comparison(turn: KeptTurn): Promise<Comparison> {
    const { before = "", after = "" } = turn.step ?? {};
    const unkept = (turn.unkept ?? []).map((file) => ({ ...file, added: 0, removed: 0, opaque: "unread" }) as const);
    return compare(await snapshotsOf(this.folderOf(turn)).trees(before, after), unkept);
  }
}

export function turnIn({ turns }: JournalFile, turnId: string): KeptTurn {
  const turn = turns.find(({ id }) => id === turnId);
  if (turn) return turn;
  throw conflict("no_snapshot", "The host has no record of this turn. It keeps a room's last 100, for 30 days.");
}
