import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { shellQuote } from "../local/command-hint.ts";

export type Update =
  | { kind: "updated"; from: string; to: string }
  | { kind: "current"; at: string }
  | { kind: "manual"; instructions: string };

/** Fast-forwards a git checkout and rebuilds it. Any other installation gets the command that updates it. */
export async function updateInstallation(root: string, env: NodeJS.ProcessEnv): Promise<Update> {
  if (!existsSync(join(root, ".git"))) return { kind: "manual", instructions: instructionsFor(root) };
  const run = execa({ cwd: root, env, extendEnv: false, reject: false, stdin: "ignore" });
  const git = async (...args: string[]): Promise<string> => {
    const { failed, stdout, stderr, shortMessage } = await run("git", args);
    if (failed) throw new Error(`Cannot update ${root}. Nothing was changed.\n${stderr || shortMessage}`);
    return stdout;
  };
  if (await git("status", "--porcelain", "--untracked-files=no")) {
    throw new Error(`${root} has uncommitted changes. Commit or stash them, then update again.`);
  }
  const from = await git("rev-parse", "--short", "HEAD");
  await git("pull", "--ff-only", "--no-rebase");
  const to = await git("rev-parse", "--short", "HEAD");
  const build = await run(process.execPath, ["scripts/ready.js"], { stdout: 2, stderr: 2 });
  if (build.failed)
    throw new Error(`${root} is at ${to}, but it did not build. Mend the fault above, then update again.`);
  return from === to ? { kind: "current", at: to } : { kind: "updated", from, to };
}

function instructionsFor(root: string): string {
  if (existsSync(join(root, "..", "manifest.json"))) {
    return "This is the Claude Desktop bundle. In a newer checkout of Canon, run this, then open the canary.mcpb it makes:\n  npm run bundle";
  }
  const [, prefix, isGlobal] = /^(.*?)(\/lib)?\/node_modules\/canon$/.exec(root) ?? [];
  const install = `npm install ${isGlobal || !prefix ? "--global " : ""}${prefix ? `--prefix ${shellQuote(prefix)} ` : ""}"./$(npm pack --silent)"`;
  return `This is not a git checkout. In a newer checkout of Canon, run:\n  ${install} && canary restart`;
}
