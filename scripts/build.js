// Builds the parts that are named, or all of them.
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import { programOptions } from "./bundle-programs.js";
import { built, root } from "./stamps.js";

const dist = join(root, "dist");
const run = execa({ cwd: root, preferLocal: true, stdout: 2, stderr: 2 });

function remove(pattern) {
  for (const name of readdirSync(dist)) if (pattern.test(name)) rmSync(join(dist, name), { recursive: true });
}

const steps = {
  programs() {
    remove(/^chunks$|\.js$/);
    return build(programOptions());
  },
  app: () => run`vite build src/web --logLevel warn`,
  types() {
    remove(/^types$/);
    return run`tsc -p tsconfig.types.json`;
  },
};

const named = process.argv.slice(2);
mkdirSync(dist, { recursive: true });
await Promise.all((named.length > 0 ? named : Object.keys(steps)).map((part) => built[part].renew(steps[part])));
