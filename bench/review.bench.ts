import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { checkoutOf } from "../src/agent/host/workspace/checkout.ts";
import { snapshotsOf } from "../src/agent/host/workspace/snapshots.ts";
import { uncommittedChanges } from "../src/agent/host/workspace/uncommitted.ts";
import { git, gitProject } from "../test/harness/project.ts";
import { scratchDirectory } from "../test/harness/scratch.ts";
import { elapsedMs, type Figure, median } from "./figures.ts";

const FILES = 30_000;
const EDITED = 12;
const CREATED = 3;
const ROUNDS = 21;

const pathOf = (file: number): string => `packages/p${file % 50}/m${Math.floor(file / 500)}/file${file}.ts`;

/** Fifteen files are written anew before each round, so that nothing is answered from an earlier one. */
export async function measure(): Promise<Figure[]> {
  const files = Array.from({ length: FILES }, (_, file) => [
    pathOf(file),
    `export const value = ${file};\n`.repeat(40),
  ]);
  const project = gitProject(scratchDirectory(), {
    ...Object.fromEntries(files),
    ".gitignore": "node_modules\n*.log\n",
  });
  const folder = { project, directory: project, home: scratchDirectory(), store: scratchDirectory() };
  const snapshots = snapshotsOf(folder);
  const first = await elapsedMs(() => snapshots.take());
  // Git reads again whatever was written in the same second as its index, which would flatter the ratios.
  git(project, "status");

  const env = { PATH: process.env.PATH, HOME: folder.home };
  const work = {
    status: () => execa("git", ["status"], { cwd: project, env, extendEnv: false }),
    list: async () => uncommittedChanges(await checkoutOf(folder)),
    snapshot: () => snapshots.take(),
  };
  const times = { status: [] as number[], list: [] as number[], snapshot: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    for (let file = 0; file < EDITED; file++) appendFileSync(join(project, pathOf(file * 2_003)), `// ${round}\n`);
    for (let file = 0; file < CREATED; file++) appendFileSync(join(project, `new${file}.ts`), `// ${round}\n`);
    for (const name of ["status", "list", "snapshot"] as const) times[name].push(await elapsedMs(work[name]));
  }
  const status = median(times.status);
  const figure = (what: string, ms: number, atMost: number, more = ""): Figure => {
    return {
      what,
      value: ms / status,
      unit: "×",
      atMost,
      beside: `${ms.toFixed(0)} ms against ${status.toFixed(0)} ms${more}`,
    };
  };
  return [
    figure("the list of changes in 30,000 files, against git status", median(times.list), 2),
    figure(
      "a snapshot, against git status",
      median(times.snapshot),
      3,
      `; the directory's first took ${(first / 1000).toFixed(1)} s`,
    ),
  ];
}
