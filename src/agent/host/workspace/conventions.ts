import { gitAt } from "../../../core/git.ts";

const FILES = ["CLAUDE.md", ".claude/CLAUDE.md"];
const MAX_BYTES = 100_000;
const PLAIN_FILE = /^100\d{3} blob (\w+) +(\d+)\t/gm;

/**
 * The project's CLAUDE.md as committed, for other people's sessions. Claude Code's own loader would also bring in
 * imports, links' targets, CLAUDE.local.md and the files of the folders above, any of which may be private.
 */
export async function committedConventions(project: string): Promise<string[]> {
  const git = gitAt({ workTree: project });
  const listing = (await git.ask(["ls-tree", "--long", "HEAD", "--", ...FILES])) ?? "";
  const files = [...listing.matchAll(PLAIN_FILE)].filter(([, , bytes]) => Number(bytes) <= MAX_BYTES);
  const texts = await Promise.all(files.map(([, blob = ""]) => git(["cat-file", "blob", blob])));
  return texts.map((text) => `Follow the project's instructions, from its CLAUDE.md:\n\n${text}`);
}
