import { existsSync, lstatSync } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { type Edit, editsIn, type Git, stage } from "../../core/git.ts";
import { bringSubmodules, FORGIVING_LFS } from "../../core/git-extras.ts";
import { withFileLock } from "../../local/file-lock.ts";
import { formatVersion, readJsonFile, writeJsonFile } from "../../local/json-file.ts";
import { checkResult } from "../../protocol/work-values.ts";
import type { Clone } from "./clone.ts";

const checked = z.object({
  goal: z.string(),
  commit: z.string(),
  summary: z.string(),
  checks: z.array(checkResult),
  at: z.string(),
});
/** A commit that has been through the checks, so that a later attempt only has to deliver it. */
export type Checked = z.infer<typeof checked>;

const notes = z.object({
  version: formatVersion(1),
  setUp: z.boolean().default(false),
  /** What setup and checks left behind, by path, with the time it was written. It is not committed unless edited. */
  byproducts: z.record(z.string(), z.number()).default({}),
  checked: checked.optional(),
  /** Commits that came from the remote or were pushed to it. A squash merge leaves no other trace of that. */
  onRemote: z.array(z.string()).default([]),
});
type Notes = z.infer<typeof notes>;

export interface Standing {
  branch: string | null;
  /** What would be lost with it. */
  holds: "uncommitted edits" | "unpushed commits" | "files that git cannot account for" | null;
  usedAt: string | null;
}

/** A task's own copy of the code. It outlives a failed attempt, and the next one finds it as it was left. */
export class Worktree {
  readonly path: string;
  readonly #clone: Clone;
  /** Git's folder for this worktree, which the sandbox cannot write to. Our notes are there too. */
  readonly #gitDir: string;
  readonly #git: Git;
  readonly #neverCommitted: string[];
  #notes: Notes = notes.parse({ version: 1 });

  constructor(clone: Clone, name: string, neverCommitted: string[] = []) {
    this.path = join(clone.worktrees, name);
    this.#clone = clone;
    this.#gitDir = join(clone.gitDir, "worktrees", name);
    this.#git = clone.gitIn(this.path, this.#gitDir);
    this.#neverCommitted = neverCommitted;
  }

  get notes(): Readonly<Notes> {
    return this.#notes;
  }

  async note(changes: Partial<Notes>): Promise<void> {
    this.#notes = { ...this.#notes, ...changes };
    await writeJsonFile(this.#notesPath, this.#notes);
  }

  noteOnRemote(commit: string): Promise<void> {
    return this.note({ onRemote: [...new Set([...this.#notes.onRemote, commit])] });
  }

  /** How an earlier attempt left it. Nothing is changed. */
  async standing(): Promise<Standing> {
    try {
      const usedAt = (await stat(this.#notesPath)).mtime.toISOString();
      this.#notes = notes.parse(await readJsonFile(this.#notesPath, notes));
      const branch = (await this.#git(["branch", "--show-current"])) || null;
      if (!(await this.isClean())) return { branch, holds: "uncommitted edits", usedAt };
      const elsewhere = ["--ignore-missing", "--not", "--remotes", ...this.#notes.onRemote];
      const unpushed = await this.#git(["rev-list", "-1", await this.head(), ...elsewhere, "--"]);
      return { branch, holds: unpushed ? "unpushed commits" : null, usedAt };
    } catch {
      return { branch: null, holds: "files that git cannot account for", usedAt: null };
    }
  }

  /** Takes up the worktree of an earlier attempt, moving nothing, or else makes one at `commit`. */
  async open(commit: string, warn?: (problem: string) => void): Promise<"reused" | "new"> {
    const found = existsSync(this.path) && (await readJsonFile(this.#notesPath, notes));
    if (found) {
      await this.note(found);
      // A killed git leaves these, and the lineage's lock says that no other is running.
      await Promise.all(["index.lock", "HEAD.lock"].map((name) => rm(join(this.#gitDir, name), { force: true })));
      return "reused";
    }
    // Notes are written last, so this one is half made or has lost its git folder. It may still hold someone's edits.
    if (existsSync(this.path)) await rename(this.path, `${this.path}.set-aside-${Date.now()}`);
    await withFileLock(join(this.#clone.gitDir, "canon", "worktrees"), async () => {
      await rm(this.#gitDir, { recursive: true, force: true });
      await this.#clone.git(["worktree", "add", "--quiet", "--detach", "--no-checkout", this.path, commit]);
    });
    await this.#git([...FORGIVING_LFS, "reset", "--quiet", "--hard"]);
    for (const problem of await bringSubmodules((at) => this.#clone.gitIn(at), this.path, this.#clone.root))
      warn?.(problem);
    await this.note(notes.parse({ version: 1, onRemote: [commit] }));
    return "new";
  }

  /** Goes to a branch, which starts at `commit` if it is new. Edits made on another branch are committed there first. */
  async enter(branch: string, commit: string): Promise<void> {
    const current = await this.#git(["branch", "--show-current"]);
    if (current === branch) return;
    if (current) await this.commit("Keep unfinished work");
    const target = (await this.#clone.hasBranch(branch)) ? [branch] : ["--no-track", "-b", branch, commit];
    await this.#git([...FORGIVING_LFS, "checkout", "--quiet", "--force", "--ignore-other-worktrees", ...target, "--"]);
    await this.note({ setUp: false });
    await this.noteOnRemote(commit);
  }

  head(): Promise<string> {
    return this.#git(["rev-parse", "HEAD"]);
  }

  async isClean(): Promise<boolean> {
    return (await this.#edits()).length === 0;
  }

  /** Whether HEAD holds any change that `commit` does not. */
  async addsTo(commit: string): Promise<boolean> {
    return !(await this.#git.holds(["diff", "--quiet", "--no-ext-diff", "--no-textconv", `${commit}...HEAD`, "--"]));
  }

  /** Runs one of the worker's own commands, and remembers the files that it makes. */
  async withByproducts<T>(which: "new files" | "all edits", work: () => Promise<T>): Promise<T> {
    const before = new Set((await this.#edits()).map(({ path }) => path));
    const result = await work();
    const made = (await this.#edits()).filter(
      (edit) => !before.has(edit.path) && (edit.status === "??" || which === "all edits"),
    );
    const stamps = Object.fromEntries(made.map(({ path }) => [path, this.#writtenAt(path)]));
    await this.note({ byproducts: { ...this.#notes.byproducts, ...stamps } });
    return result;
  }

  /** Commits whatever is left. */
  async commit(message: string): Promise<void> {
    await stage(this.#git, await this.#edits());
    const unchanged = await this.#git.holds(["diff-index", "--quiet", "--cached", "HEAD", "--"]);
    if (unchanged && !this.isMerging) return;
    await this.#git(["commit", "--quiet", "--no-verify", "--cleanup=whitespace", "--file=-"], message);
  }

  /** Joins in commits that someone else pushed. On a conflict the merge stays open, and the next commit concludes it. */
  async takeIn(commit: string): Promise<void> {
    const flags = ["--quiet", "--no-verify", "--ff", "--autostash", "-m", "Take in commits pushed to this branch"];
    await this.#git(["merge", ...flags, commit]).catch((error: unknown) => {
      if (!this.isMerging) throw error;
    });
  }

  get isMerging(): boolean {
    return existsSync(join(this.#gitDir, "MERGE_HEAD"));
  }

  /** The files of an open merge. */
  async conflicts(): Promise<string[]> {
    const rows = (await this.#git(["ls-files", "--unmerged", "-z"])).split("\0").filter(Boolean);
    return [...new Set(rows.map((row) => row.slice(row.indexOf("\t") + 1)))];
  }

  async hasConflictMarkers(): Promise<boolean> {
    const files = await this.conflicts();
    return files.length > 0 && this.#git.holds(["grep", "--quiet", "-E", "^(<{7}|>{7}) ", "--", ...files]);
  }

  async trackedFiles(): Promise<string[]> {
    return (await this.#git(["ls-files", "-z"])).split("\0").filter(Boolean);
  }

  /** Each of `branches` goes with it, if it stands at a commit known to be on the remote and nobody has it checked out. */
  async remove(branches: string[] = []): Promise<void> {
    for (const path of [this.#notesPath, this.path, this.#gitDir]) await rm(path, { recursive: true, force: true });
    const { git } = this.#clone;
    for (const branch of branches) {
      const tip = await git.ask(["rev-parse", "--verify", `refs/heads/${branch}`]);
      if (tip && this.#notes.onRemote.includes(tip)) await git.ask(["branch", "--quiet", "-D", branch]);
    }
  }

  get #notesPath(): string {
    return join(this.#gitDir, "canon.json");
  }

  async #edits(): Promise<Edit[]> {
    return (await editsIn(this.#git, "all"))
      .filter(({ path, status }) => !(status === "??" && this.#isForeign(path)))
      .filter(({ path }) => this.#notes.byproducts[path] !== this.#writtenAt(path));
  }

  /** A copied secret, a nested repository, or the empty read-only file that a killed sandbox leaves as a mount point. */
  #isForeign(path: string): boolean {
    if (path.endsWith("/") || this.#neverCommitted.some((copied) => `${path}/`.startsWith(join(copied, "/"))))
      return true;
    const file = lstatSync(join(this.path, path), { throwIfNoEntry: false });
    return file?.size === 0 && (file.mode & 0o222) === 0;
  }

  #writtenAt(path: string): number {
    try {
      return lstatSync(join(this.path, path)).mtimeMs;
    } catch {
      return 0;
    }
  }
}
