import { rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import { programOptions, root } from "./bundle-programs.js";

const run = execa({ cwd: root, preferLocal: true, stdout: 2, stderr: 2 });

const parts = {
  programs: () => build(programOptions()),
  app: () => run`vite build src/web --logLevel warn`,
  types: () => run`tsc -p tsconfig.types.json`,
};

const named = process.argv.slice(2);
if (named.length === 0) rmSync(join(root, "dist"), { recursive: true, force: true });
await Promise.all((named.length > 0 ? named : Object.keys(parts)).map((part) => parts[part]()));
