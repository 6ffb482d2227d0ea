import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const load = createRequire(import.meta.url);
const manifestPath = load.resolve("canon/package.json");

export const packageRoot: string = dirname(manifestPath);
export const version: string = (load(manifestPath) as { version: string }).version;

/** The script behind the `canon` command, for starting it again under `process.execPath`. */
export const canonScript: string = join(packageRoot, "bin", "canon.js");

export function distPath(...segments: string[]): string {
  return join(packageRoot, "dist", ...segments);
}
