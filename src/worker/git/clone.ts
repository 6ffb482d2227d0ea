import { appendFile, mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Git, gitAt } from "../../core/git.ts";
import { uploadLargeFiles } from "../../core/git-extras.ts";
import { failAs, TaskFailure } from "../failure.ts";

const GIT_TIMEOUT_MS = 10 * 60_000;
const EXCLUDED = "/.canon/worktrees/";
const UNREACHABLE = "The worker could not fetch from the remote.";

/** A person's clone. The worker adds worktrees and branches to it, and never touches its files, index or HEAD. */
export class Clone {
  readonly root: string;
  /** The directory that all its worktrees share. */
  readonly gitDir: string;
  readonly git: Git;
  readonly #env: NodeJS.ProcessEnv;
  readonly #signal: AbortSignal | undefined;

  static async containing(directory: string, env: NodeJS.ProcessEnv): Promise<Clone> {
    const git = gitAt({ workTree: directory, env });
    await git(["--version"]).catch((cause: unknown) => {
      throw new Error("git is not installed. Install it, and try again.", { cause });
    });
    const found = await git(["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"]).catch(
      (cause: Error) => {
        throw new Error(`${directory} is not in a git clone. Run this in one.\n${cause.message}`, { cause });
      },
    );
    const [root, gitDir, more] = found.split("\n");
    if (!root || !gitDir || more) throw new Error("The worker needs git 2.31 or later. Update git.");
    return new Clone(root, gitDir, env);
  }

  private constructor(root: string, gitDir: string, env: NodeJS.ProcessEnv, signal?: AbortSignal) {
    this.root = root;
    this.gitDir = gitDir;
    this.#env = env;
    this.#signal = signal;
    this.git = this.gitIn(root, gitDir);
  }

  /** The same clone, whose commands carry a task's tag and stop when it does. */
  forTask(tag: Record<string, string>, signal: AbortSignal): Clone {
    return new Clone(this.root, this.gitDir, { ...this.#env, ...tag }, signal);
  }

  gitIn(workTree: string, gitDir?: string): Git {
    return gitAt({ workTree, gitDir, env: this.#env, signal: this.#signal, timeoutMs: GIT_TIMEOUT_MS });
  }

  get worktrees(): string {
    return join(this.root, EXCLUDED);
  }

  /** Held by whoever is using a lineage's worktrees. */
  lineageLock(lineage: string): string {
    return join(this.gitDir, "canon", `${lineage}.lock`);
  }

  /** Keeps the worktrees out of `git status`, with no change to a tracked file. */
  async hideWorktrees(): Promise<void> {
    const path = join(this.gitDir, "info", "exclude");
    if ((await readFile(path, "utf8").catch(() => "")).split("\n").includes(EXCLUDED)) return;
    await mkdir(join(this.gitDir, "info"), { recursive: true });
    await appendFile(path, `\n${EXCLUDED}\n`);
  }

  /** Asks the remote, since `origin/HEAD` in a clone may be missing or years old. */
  async defaultBranch(): Promise<string> {
    const listing = await this.git(["ls-remote", "--symref", "origin", "HEAD"]).catch(failAs(UNREACHABLE));
    const name = /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listing)?.[1];
    if (!name) throw new TaskFailure("The remote has no default branch. Push a first commit to it.");
    return name;
  }

  /** Fetches a branch of the remote, if there is one, and gives its newest commit. No ref moves, so tasks cannot collide. */
  async fetch(branch: string): Promise<string | undefined> {
    const ref = `refs/heads/${branch}`;
    const listing = await this.git(["ls-remote", "origin", ref]).catch(failAs(UNREACHABLE));
    const [commit] = listing.split("\n").flatMap((row) => (row.endsWith(`\t${ref}`) ? row.split("\t", 1) : []));
    if (!commit) return undefined;
    const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="];
    await this.git(["fetch", ...flags, "origin", ref]).catch(failAs(UNREACHABLE));
    return commit;
  }

  async fetchDefault(): Promise<{ branch: string; commit: string }> {
    const branch = await this.defaultBranch();
    const commit = await this.fetch(branch);
    if (!commit) throw new TaskFailure(UNREACHABLE);
    return { branch, commit };
  }

  /** The only push there is: one commit to one branch, never forced, and never to the default branch. */
  async push(commit: string, branch: string): Promise<void> {
    if (branch === (await this.defaultBranch()))
      throw new TaskFailure("The worker never pushes to the default branch.");
    await uploadLargeFiles(this.git, "origin", commit);
    const flags = ["--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];
    await this.git(["push", ...flags, "origin", `${commit}:refs/heads/${branch}`]);
  }

  hasBranch(branch: string): Promise<boolean> {
    return this.git.holds(["show-ref", "--verify", "--quiet", `refs/heads/${branch}`]);
  }

  isAncestor(earlier: string, later: string): Promise<boolean> {
    return this.git.holds(["merge-base", "--is-ancestor", earlier, later]);
  }
}
