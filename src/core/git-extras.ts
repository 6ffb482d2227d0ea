import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "./git.ts";

/** Goes before a checkout. A large file that is neither here nor within reach then stays a pointer, and fails nothing. */
export const FORGIVING_LFS = ["-c", "lfs.skipdownloaderrors=true"];

/** Git LFS uploads from a hook, which Canon's git does not run. Without this, a push would send only the pointers. */
export async function uploadLargeFiles(git: Git, remote: string, commit: string): Promise<void> {
  const search = ["--no-literal-pathspecs", "grep", "--quiet", "filter=lfs", commit, "--", ":/*.gitattributes"];
  if ((await git.holds(search)) && (await git.ask(["lfs", "version"]))) await git(["lfs", "push", remote, commit]);
}

/**
 * Fills the submodules of a checkout in which nothing has run yet, and gives a sentence for each that stays empty.
 * `original` is the owner's checkout. Its objects spare a download, and no address is contacted unless it names it too.
 */
export async function bringSubmodules(
  gitIn: (directory: string) => Git,
  fresh: string,
  original: string,
): Promise<string[]> {
  if (!existsSync(join(fresh, ".gitmodules"))) return [];
  const git = gitIn(fresh);
  const [wanted, trusted] = await Promise.all([submodulesOf(git, fresh), submodulesOf(git, original)]);
  const problems: string[] = [];
  for (const { name, path, url } of wanted) {
    try {
      if (!(await git(["ls-files", "--stage", "--", path])).startsWith("160000")) continue;
      const known = trusted.find((each) => each.name === name && each.url === url);
      if (!known) throw new Error("The project's own checkout does not list it.");
      const [here, there] = [join(fresh, path), join(original, known.path)];
      const update = (...settings: string[]): Promise<string> => {
        const flags = [`submodule.${name}.active=true`, ...settings].flatMap((setting) => ["-c", setting]);
        return git([...FORGIVING_LFS, ...flags, "submodule", "update", "--checkout", "--force", "--", path]);
      };
      const isLocal = existsSync(join(there, ".git"));
      if (isLocal) {
        const origin = await gitIn(there).ask(["config", "remote.origin.url"]);
        const copied = await update(`submodule.${name}.url=${there}`, "protocol.file.allow=always").catch(() => null);
        if (existsSync(join(here, ".git"))) await gitIn(here)(["remote", "set-url", "--", "origin", origin ?? there]);
        if (copied === null) await update();
      } else await update();
      problems.push(...(await bringSubmodules(gitIn, here, isLocal ? there : here)));
    } catch (error) {
      problems.push(`The submodule ${path} stays empty. ${(error as Error).message}`);
    }
  }
  return problems;
}

async function submodulesOf(git: Git, checkout: string): Promise<{ name: string; path: string; url: string }[]> {
  const listing = await git.ask(["config", "--file", join(checkout, ".gitmodules"), "--no-includes", "-z", "--list"]);
  const settings = new Map((listing ?? "").split("\0").map((row) => row.split("\n", 2) as [string, string]));
  return [...settings].flatMap(([key, path]) => {
    const name = /^submodule\.(.+)\.path$/.exec(key)?.[1];
    return name ? { name, path, url: settings.get(`submodule.${name}.url`) ?? "" } : [];
  });
}
