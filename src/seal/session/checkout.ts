import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { execa } from "execa";
import { lessonFields, MAX_FILES, RepositorySchema } from "../documents/lesson.ts";
import { textOf } from "../documents/text.ts";
import type { Draft } from "../envelope/envelope.ts";

export interface Checkout {
  repository: string;
  root: string;
  /** The working directory, from the root. */
  folder: string;
}

const FILE_NAME = /^(?:[\w.@[\]-]+\/)*(?:[\w.[\]-]*\.[A-Za-z]\w*|[A-Z][a-z]+file)$/;
const MAX_NAMES = 200;

/** The repository around a directory, named by its `origin`, or else its first remote. Without a remote it has no name. */
export async function checkoutAt(directory: string): Promise<Checkout | undefined> {
  const [place, remotes] = await Promise.all([
    askGit(directory, ["rev-parse", "--show-toplevel", "--show-prefix"]),
    askGit(directory, ["config", "--get-regexp", "^remote\\..*\\.url$"]),
  ]);
  const [root, folder = ""] = place?.split("\n") ?? [];
  const lines = remotes?.split("\n") ?? [];
  const remote = lines.find((line) => line.startsWith("remote.origin.url ")) ?? lines[0];
  const repository = remote && repositoryName(remote.slice(remote.indexOf(" ") + 1));
  return root && repository ? { repository, root, folder } : undefined;
}

/** One name for every spelling of a remote, with no user, password, port or query. A local path has none. */
export function repositoryName(remote: string): string | undefined {
  const url = URL.parse(remote.includes("://") ? remote : remote.replace(/^([^/]+?):\/?/, "ssh://$1/"));
  // A slash in a password ends the host early, and leaves the rest of it in the path.
  if (!url?.hostname || /@/.test(url.pathname + url.search + url.hash)) return undefined;
  const name = `${url.hostname}${url.pathname}`.toLowerCase().replace(/(?:\.git)?\/*$/, "");
  return RepositorySchema.safeParse(name).data;
}

/** Records the repository, and which of the files that the lesson names are in it. */
export function learnedIn(checkout: Checkout | undefined, draft: Draft): Draft {
  if (!checkout) return draft;
  const found = fileNamesIn(draft).flatMap((name) => locate(checkout, name) ?? []);
  const files = found[0] ? [...new Set(found)].slice(0, MAX_FILES) : undefined;
  return { ...draft, payload: { ...draft.payload, repository: checkout.repository, files } };
}

/** What a lesson of this repository names and is not there: a file that it recorded, or a path into a folder that is. */
export function missingFiles(checkout: Checkout | undefined, lesson: Draft): string[] {
  const { repository, files = [] } = lessonFields(lesson);
  if (!checkout || repository !== checkout.repository) return [];
  const exists = (path: string): boolean => existsSync(join(checkout.root, path));
  const paths = fileNamesIn(lesson).filter((name) => {
    const isRecorded = files.some((file) => `/${file}`.endsWith(`/${name}`));
    return !isRecorded && name.includes("/") && exists(name.slice(0, name.indexOf("/"))) && !locate(checkout, name);
  });
  return [...files.filter((file) => isFileName(file) && !exists(file)), ...paths].slice(0, MAX_FILES);
}

/** For questions that run nothing of the repository's. Without git, or outside a repository, there is no answer. */
async function askGit(cwd: string, args: string[]): Promise<string | undefined> {
  const env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined };
  const { failed, stdout } = await execa("git", args, { cwd, env, stdin: "ignore", timeout: 10_000, reject: false });
  return failed ? undefined : stdout;
}

function locate({ root, folder }: Checkout, name: string): string | undefined {
  return [posix.join(folder, name), name].find((path) => existsSync(join(root, path)));
}

function fileNamesIn(lesson: Draft): string[] {
  const { headline, body } = textOf(lesson);
  const words = `${headline}\n${body}`.split(/[\s`"'(),;*<>]+/).filter(({ length }) => length <= 200);
  const names = words.map((word) => word.replace(/^\.\/|(?::\d+)*[.:!?]*$/g, ""));
  return [...new Set(names.filter(isFileName))].slice(0, MAX_NAMES);
}

/** Only inside the checkout, since a lesson may be a stranger's. */
function isFileName(name: string): boolean {
  return name.length <= 200 && FILE_NAME.test(name) && !name.split("/").includes("..");
}
