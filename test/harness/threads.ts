import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { programOptions } from "../../scripts/bundle-programs.js";
import { root } from "../../scripts/stamps.js";

/** Node cannot run TypeScript in a thread, so the quick tier gets its own few bundles and never reads `dist/`. */
export default async function setup(project) {
  const outdir = join(root, ".test-threads");
  const options = programOptions();
  const isThread = ([, source]) => readFileSync(join(root, source), "utf8").includes("serveCalls(");
  await build({
    ...options,
    outdir,
    entryPoints: Object.fromEntries(Object.entries(options.entryPoints).filter(isThread)),
  });
  mkdirSync(join(outdir, "web"), { recursive: true });
  project.provide("threads", outdir);
}
