import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { cp, open, readdir, readFile, realpath, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { gitAt, type PinnedPlace } from "../../../core/git.ts";
import { readSettingsFile } from "../../../local/json-file.ts";
import { isInside } from "../../../local/paths.ts";

const SETUP_MINUTES = 15;
const SHOWN_OUTPUT_CHARACTERS = 2_000;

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
}

/** Makes the worktree, or finds it again. Gives the project's directory in it. */
export async function addWorktree({ project, root, branch }: Worktree): Promise<string> {
  const git = gitAt({ workTree: project });
  const prefix = await git.ask(["rev-parse", "--show-prefix"]);
  if (prefix === undefined) throw new Error("The project is not a git repository.");
  if (!existsSync(join(root, ".git"))) {
    if (!(await git.ask(["rev-parse", "--verify", "-q", "HEAD"]))) throw new Error("The repository has no commits.");
    if (prefix && !(await git.ask(["ls-tree", "HEAD"]))) throw new Error("The project's folder is not committed.");
    const known = await git.ask(["rev-parse", "--verify", "-q", `refs/heads/${branch}`]);
    await git(["worktree", "add", ...(known ? ["--force", root, branch] : ["-b", branch, root, "HEAD"])]);
  }
  return realpath(join(root, prefix));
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

/** Its output goes to a file, since a pipe would stay open until every server that it leaves running has ended. */
async function runSetup(command: string, cwd: string, log: string, { env, signal }: SetupRun): Promise<void> {
  const output = await open(log, "w");
  let timedOut = false;
  try {
    signal.throwIfAborted();
    const child = spawn("sh", ["-c", command], { cwd, env, stdio: ["ignore", output.fd, output.fd], detached: true });
    const endGroup = (): void => void (child.pid && process.kill(-child.pid, "SIGKILL"));
    const timer = setTimeout(() => {
      timedOut = true;
      endGroup();
    }, SETUP_MINUTES * 60_000);
    signal.addEventListener("abort", endGroup);
    const [status] = await once(child, "exit").finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", endGroup);
    });
    if (status === 0) return;
  } finally {
    await output.close();
  }
  const problem = timedOut ? `took over ${SETUP_MINUTES} minutes` : "failed";
  throw new Error(
    `Its setup, ${command}, ${problem}:\n${(await readFile(log, "utf8")).slice(-SHOWN_OUTPUT_CHARACTERS)}`,
  );
}
