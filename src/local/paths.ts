import { lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { UsageError } from "./usage-error.ts";

const MAX_LINKS = 40;

/** Where a path really leads, through `~` and every symbolic link, whether or not anything is there yet. */
export function resolvedPath(path: string, from: string): string {
  return follow(resolve(from, path.replace(/^~(?=$|\/)/, homedir())), MAX_LINKS);
}

/** Both must be resolved. A directory counts as inside itself. */
export function isInside(directory: string, path: string): boolean {
  const way = relative(directory, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Where the person was when they typed the command. `npm start` moves to the checkout first. */
export function callersDirectory(env: NodeJS.ProcessEnv = process.env): string {
  return (env.npm_package_name === "canon" && env.INIT_CWD) || process.cwd();
}

export function existingDirectory(path: string, flag: string): string {
  const resolved = resolvedPath(path, callersDirectory());
  const found = statSync(resolved, { throwIfNoEntry: false });
  if (found?.isDirectory()) return resolved;
  throw new UsageError(
    `${path} ${found ? "is not a directory" : "does not exist"}. Give ${flag} a directory that does.`,
  );
}

function follow(path: string, linksLeft: number): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT" || linksLeft === 0) throw error;
    const parent = follow(dirname(path), linksLeft);
    const here = join(parent, basename(path));
    const dangles = lstatSync(here, { throwIfNoEntry: false })?.isSymbolicLink();
    return dangles ? follow(resolve(parent, readlinkSync(here)), linksLeft - 1) : here;
  }
}
