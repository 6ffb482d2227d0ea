import { gitAt } from "../../../core/git.ts";

export function currentBranch(workTree: string, gitDir?: string): Promise<string | undefined> {
  return gitAt({ workTree, gitDir }).ask(["symbolic-ref", "--short", "-q", "HEAD"]);
}
