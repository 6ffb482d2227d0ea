import { chmodSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where all local state lives. Nothing is created. */
export function homePath(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.CANON_HOME || join(homedir(), ".canon"));
}

/** The Canon home, created if need be and closed to other users. */
export function canonHome(env: NodeJS.ProcessEnv = process.env): string {
  const home = privateDirectory(homePath(env));
  chmodSync(home, 0o700);
  return home;
}

export function privateDirectory(...segments: string[]): string {
  const path = join(...segments);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}
