import type { Git } from "../../../core/git.ts";
import { type Proposal, SHIP_LIMITS } from "../../../protocol/ship.ts";
import type { Route } from "./branch.ts";

const MAX_COMMITS = 100;
const MAX_TEMPLATES = 20;
/** Where GitHub looks, in its order. A folder holds several, of which none is the default. */
const TEMPLATE = /^(\.github\/|docs\/)?pull_request_template(\.md|\.txt|\/[^/]+\.md)?$/i;

/** A title and a description to start from. */
export async function proposalFor(git: Git, route: Route, base: string): Promise<Proposal> {
  const onRemote = await git.ask(["rev-parse", "--verify", "-q", `refs/remotes/${route.remote}/${base}`]);
  const since = onRemote ?? (await git.ask(["rev-parse", "--verify", "-q", `refs/heads/${base}`]));
  const format = ["-z", "--no-show-signature", "--no-merges", "--reverse", `-${MAX_COMMITS}`, "--format=%s%n%b"];
  const [log, templates] = await Promise.all([
    git(["log", ...format, "HEAD", "--not", since ?? `--remotes=${route.remote}`, "--"]),
    templatesIn(git, since ?? "HEAD"),
  ]);
  const messages = log.split("\0").filter(Boolean);
  const commits = messages.map((message) => message.split("\n", 1).join());
  const summary =
    messages.length === 1
      ? messages.join().split("\n").slice(1).join("\n").trim()
      : commits.map((subject) => `- ${subject}`).join("\n");
  const usual = templates.find(({ name }) => !/template\//i.test(name));
  const title = (commits[0] ?? "").slice(0, SHIP_LIMITS.titleCharacters);
  return { repo: route.repo, base, commits, title, body: usual?.body ?? summary, templates };
}

/** Read from git and not from the disk, where a link could lead anywhere. */
async function templatesIn(git: Git, commit: string): Promise<Proposal["templates"]> {
  const listings = await Promise.all(
    [["-r", commit, ".github"], [commit], ["-r", commit, "docs", "PULL_REQUEST_TEMPLATE"]].map((where) =>
      git(["ls-tree", "-z", "--long", "--full-tree", ...where]),
    ),
  );
  const found = listings
    .join("")
    .split("\0")
    .flatMap((row) => {
      const [, id = "", bytes, name = ""] = /^100\d+ blob (\w+) +(\d+)\t(.*)$/.exec(row) ?? [];
      return TEMPLATE.test(name) && Number(bytes) <= SHIP_LIMITS.bodyCharacters ? { id, name } : [];
    });
  return Promise.all(
    found.slice(0, MAX_TEMPLATES).map(async ({ id, name }) => ({
      name,
      body: (await git(["cat-file", "blob", id])).replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"),
    })),
  );
}
