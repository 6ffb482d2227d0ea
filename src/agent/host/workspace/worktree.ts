import { existsSync } from "node:fs";
import { cp, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { type Git, gitAt, type PinnedPlace } from "../../../core/git.ts";
import { bringSubmodules, FORGIVING_LFS } from "../../../core/git-extras.ts";
import { readSettingsFile } from "../../../local/json-file.ts";
import { isInside } from "../../../local/paths.ts";
import { runAsOwner } from "./owners-command.ts";

const SETUP_MINUTES = 15;
const SHOWN_OUTPUT_CHARACTERS = 2_000;
/** Ends the name of a file that stands beside a worktree until that is whole. */
const UNFINISHED = ".canon-unfinished";

const repositoryConfig = z.looseObject({ setup: z.string().nullish(), copyFiles: z.array(z.string()).default([]) });

interface SetupRun {
  env: Record<string, string>;
  signal: AbortSignal;
  /** Throws unless the command may run. */
  consent(command: string): Promise<void>;
}

export interface Worktree {
  project: string;
  root: string;
  branch: string;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  warn?(problem: string): void;
}

/** Makes the worktree, or finds it again. Gives the project's directory in it. */
export async function addWorktree({ project, root, branch, env, signal, warn }: Worktree): Promise<string> {
  const gitIn = (workTree: string): Git => gitAt({ workTree, env, signal, timeoutMs: SETUP_MINUTES * 60_000 });
  const git = gitIn(project);
  const [top, prefix = ""] = (await git.ask(["rev-parse", "--show-toplevel", "--show-prefix"]))?.split("\n") ?? [];
  if (!top) throw new Error("The project is not a git repository.");
  // No turn has run in it, so it holds nobody's work.
  if (existsSync(root + UNFINISHED)) await rm(root, { recursive: true, force: true });
  if (!existsSync(join(root, ".git"))) {
    if (!(await git.ask(["rev-parse", "--verify", "-q", "HEAD"]))) throw new Error("The repository has no commits.");
    if (prefix && !(await git.ask(["ls-tree", "HEAD"]))) throw new Error("The project's folder is not committed.");
    const known = await git.ask(["rev-parse", "--verify", "-q", `refs/heads/${branch}`]);
    if (!existsSync(root)) await writeFile(root + UNFINISHED, "");
    // Forced twice, since a git that was killed leaves its record of the worktree locked.
    const target = known ? ["--force", "--force", root, branch] : ["-b", branch, root, "HEAD"];
    await git([...FORGIVING_LFS, "worktree", "add", ...target]);
    for (const problem of await bringSubmodules(gitIn, root, top)) warn?.(problem);
    signal?.throwIfAborted();
    await rm(root + UNFINISHED, { force: true });
  }
  return realpath(join(root, prefix));
}

/** Whether this directory lies in a worktree whose making was cut short. */
export function isHalfMade(directory: string): boolean {
  return existsSync(directory + UNFINISHED) || (dirname(directory) !== directory && isHalfMade(dirname(directory)));
}

/** Runs the repository's setup, once for each worktree. The configuration is the owner's copy, which no turn there has edited. */
export async function setUpWorktree(project: string, directory: string, run: SetupRun): Promise<void> {
  const done = join((await gitPlace(project, directory)).gitDir, "canon-set-up");
  if (existsSync(done)) return;
  const config = await readSettingsFile(join(project, ".canon", "config.json"), repositoryConfig);
  if (config?.setup) await run.consent(config.setup);
  for (const file of config?.copyFiles ?? []) {
    const source = resolve(project, file);
    if (!isInside(project, source)) throw new Error(`copyFiles names ${file}, which is outside the project.`);
    if (existsSync(source)) await cp(source, join(directory, source.slice(project.length)), { recursive: true });
  }
  if (config?.setup) await runSetup(config.setup, directory, `${done}.log`, run);
  await writeFile(done, "");
}

/** Git refuses while anything is uncommitted. The branch stays, and with it every commit. */
export async function removeWorktree(project: string, directory: string): Promise<void> {
  const place = await gitPlace(project, directory).catch(() => undefined);
  if (!place || !(await gitAt(place).ask(["symbolic-ref", "-q", "HEAD"]))) return;
  await gitAt({ workTree: project }).ask(["worktree", "remove", place.workTree]);
}

/** The repository of a room's directory. For a worktree it is the project that says, and never a `.git` in there. */
export async function gitPlace(project: string, directory: string): Promise<PinnedPlace> {
  const asked = ["rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir"];
  const [workTree, gitDir, shared] = (await gitAt({ workTree: project }).ask(asked))?.split("\n") ?? [];
  if (!workTree || !gitDir || !shared) throw new Error("This room's project is not a git repository.");
  if (directory === project) return { workTree, gitDir };
  const folder = resolve(project, shared, "worktrees");
  const found: PinnedPlace[] = [];
  for (const name of await readdir(folder).catch(() => [])) {
    const link = await readFile(join(folder, name, "gitdir"), "utf8").catch(() => undefined);
    const root = link && dirname(resolve(folder, name, link.trimEnd()));
    if (root && isInside(root, directory)) found.push({ workTree: root, gitDir: join(folder, name) });
  }
  const [innermost] = found.sort((a, b) => b.workTree.length - a.workTree.length);
  if (innermost) return innermost;
  throw new Error("The project's repository no longer knows this room's worktree. Start a new room.");
}

async function runSetup(command: string, cwd: string, log: string, { env, signal }: SetupRun): Promise<void> {
  const { problem, output } = await runAsOwner(["sh", "-c", command], {
    cwd,
    env,
    signal,
    log,
    minutes: SETUP_MINUTES,
  });
  if (problem) throw new Error(`Its setup, ${command}, ${problem}:\n${output.slice(-SHOWN_OUTPUT_CHARACTERS)}`);
}
