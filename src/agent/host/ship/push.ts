import { uploadLargeFiles } from "../../../core/git-extras.ts";
import { branchOf, NO_BRANCH, NO_REMOTE } from "./branch.ts";
import { remotesIn } from "./remotes.ts";
import { gitOf, type Repository, runWithHooks } from "./repository.ts";

const BEHIND = /\[rejected\].*\((fetch first|non-fast-forward)\)/;

/** Sends the room's branch, as far as `commit`, to its own remote. It is never forced. Gives what the hooks printed. */
export async function push(repository: Repository, commit: string, hooks: boolean | undefined): Promise<string> {
  const git = gitOf(repository);
  const { name, head, config, target } = await branchOf(git);
  if (!name) throw new Error(NO_BRANCH);
  if (!target) throw new Error(NO_REMOTE);
  if (head !== commit) throw new Error("The branch has moved since you looked. Review it again.");
  const ref = `refs/heads/${target.branch}`;
  await uploadLargeFiles(git, target.remote, commit);
  const flags = ["--quiet", "--no-follow-tags", "--recurse-submodules=no"];
  const args = ["push", ...flags, "--", target.remote, `${commit}:${ref}`];
  const output = await runWithHooks(repository, args, { hooks }).catch((error: Error) => {
    if (!BEHIND.test(error.message)) throw error;
    throw new Error(
      `The remote's ${target.branch} has commits that this branch lacks. Have the agent take them in, then push.`,
    );
  });
  if (!config.has(`branch.${name}.remote`) && remotesIn(config).includes(target.remote)) {
    await git.ask(["config", `branch.${name}.remote`, target.remote]);
    await git.ask(["config", `branch.${name}.merge`, ref]);
  }
  return output;
}
