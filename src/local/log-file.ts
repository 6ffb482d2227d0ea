import { copyFileSync, statSync, truncateSync } from "node:fs";

/** Names the file that a program's output is appended to, where nothing else would rotate it. */
export const LOG_FILE_VARIABLE = "CANON_OUTPUT_FILE";

const MAX_BYTES = 5 * 1024 * 1024;
const LOOK_EVERY_MS = 60_000;

/** Copied and emptied, not renamed, since its writers keep it open. */
export function rotateIfLarge(path: string): void {
  try {
    if (statSync(path).size <= MAX_BYTES) return;
    copyFileSync(path, `${path}.1`);
    truncateSync(path);
  } catch {
    // A log that is missing, or on a full disk, must not end the program.
  }
}

/** Takes the variable out of `env`, so that the programs which this one starts leave the file to it. */
export function rotateOwnOutput(env: NodeJS.ProcessEnv): void {
  const path = env[LOG_FILE_VARIABLE];
  if (!path) return;
  delete env[LOG_FILE_VARIABLE];
  rotateIfLarge(path);
  setInterval(rotateIfLarge, LOOK_EVERY_MS, path).unref();
}
