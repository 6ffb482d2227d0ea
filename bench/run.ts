import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { cleanUpScope } from "../test/harness/clean-up.ts";
import { type Figure, meetsTarget } from "./figures.ts";

const available = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const named = process.argv.slice(2);
const unknown = named.filter((name) => !available.includes(name));
if (unknown.length > 0) {
  console.error(`No benchmark named ${unknown.join(", ")}. There are: ${available.join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of named.length > 0 ? named : available) {
  console.log(`\n${name}`);
  const { measure } = (await import(`./${name}.bench.ts`)) as { measure(): Promise<Figure[]> };
  const cleanUp = cleanUpScope();
  for (const figure of await measure().finally(cleanUp)) {
    const { what, value, unit, atMost, atLeast, beside } = figure;
    const met = meetsTarget(figure);
    const target = atMost === undefined ? `at least ${atLeast}` : `at most ${atMost}`;
    console.log(`  ${met ? "met   " : "MISSED"} ${what}: ${Number(value.toPrecision(3))}${unit} (${target}${unit})`);
    if (beside) console.log(`         ${beside}`);
    if (!met) process.exitCode = 1;
  }
}
