import { execa } from "execa";
import { worktreeEnvironment } from "../containment/environment.ts";

const TIMEOUT_MS = 10 * 60_000;

/** Each would run a program that a worktree can name, or leave one running. */
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "submodule.recurse=false",
  "diff.ignoreSubmodules=all",
  "gc.auto=0",
  "maintenance.auto=false",
];

/** Set when the worker was itself started by git, and would point at another repository. */
const LOCATES_A_REPOSITORY = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX)$/;

export interface GitPlace {
  workTree: string;
  /** Named outright, since the `.git` file in a worktree is within reach of the code that runs there. */
  gitDir?: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

export interface Git {
  /** Gives stdout, and rejects with git's own words. */
  (args: string[], input?: string): Promise<string>;
  /** For commands that answer no with status 1. */
  holds(args: string[]): Promise<boolean>;
}

export function gitAt({ workTree, gitDir, env, signal }: GitPlace): Git {
  const kept = Object.entries(worktreeEnvironment(env)).filter(([name]) => !LOCATES_A_REPOSITORY.test(name));
  const prefix = [
    ...SETTINGS.flatMap((setting) => ["-c", setting]),
    ...(gitDir ? [`--git-dir=${gitDir}`, `--work-tree=${workTree}`] : []),
  ];

  async function run(args: string[], input: string, accepted: number[]): Promise<{ stdout: string; ok: boolean }> {
    signal?.throwIfAborted();
    const result = await execa("git", [...prefix, ...args], {
      cwd: workTree,
      env: {
        ...Object.fromEntries(kept),
        GIT_TERMINAL_PROMPT: "0",
        GIT_OPTIONAL_LOCKS: "0",
        GIT_LITERAL_PATHSPECS: "1",
        LC_ALL: "C",
      },
      extendEnv: false,
      input,
      reject: false,
      timeout: TIMEOUT_MS,
      cancelSignal: signal,
    });
    if (accepted.includes(result.exitCode ?? -1)) return { stdout: result.stdout, ok: result.exitCode === 0 };
    throw new Error(`git ${args[0]} failed: ${result.stderr || result.stdout || result.originalMessage}`);
  }

  const git = async (args: string[], input = ""): Promise<string> => (await run(args, input, [0])).stdout;
  return Object.assign(git, { holds: async (args: string[]) => (await run(args, "", [0, 1])).ok });
}
