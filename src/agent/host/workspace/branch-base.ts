import { gitAt } from "../../../core/git.ts";
import type { Checkout } from "./checkout.ts";
import { currentBranch } from "./review.ts";

const TRUNKS = ["HEAD", "main", "master"].flatMap((name) => [`refs/remotes/*/${name}`, `refs/heads/${name}`]);

/**
 * Where the branch left the nearest of these: a remote's default branch, `main`, `master`, and for a worktree the branch
 * that the project is on. Nothing if it has left none of them.
 */
export async function branchBase(checkout: Checkout): Promise<{ name: string; commit: string } | undefined> {
  const git = gitAt(checkout);
  const [own, projects] = await Promise.all([
    currentBranch(checkout.workTree, checkout.gitDir),
    currentBranch(checkout.project),
  ]);
  const refs = await git([
    "for-each-ref",
    "--format=%(if)%(symref)%(then)%(symref)%(else)%(refname)%(end)",
    ...TRUNKS,
    ...(projects ? [`refs/heads/${projects}`] : []),
  ]);
  const candidates = [...new Set(refs.split("\n"))].filter((ref) => ref && ref !== `refs/heads/${own}`);
  const found = await Promise.all(
    candidates.map(async (ref) => {
      const commit = await git.ask(["merge-base", "HEAD", ref]);
      if (!commit) return [];
      const ahead = Number(await git(["rev-list", "--count", `${commit}..HEAD`]));
      return { name: ref.replace(/^refs\/\w+\//, ""), commit, ahead };
    }),
  );
  return found.flat().sort((a, b) => a.ahead - b.ahead)[0];
}
