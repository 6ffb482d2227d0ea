import { readdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchDirectory } from "../../../test/harness/scratch.ts";
import { BODY_BOUNDS, Bodies } from "./bodies.ts";

const LONG = `start${"x".repeat(3_000_000)}end`;

test.each(["output", "outputFile"])("a long %s keeps its start and its end, and says so", async (field) => {
  const [bodies, file] = [new Bodies(scratchDirectory()), join(scratchDirectory(), "out")];
  writeFileSync(file, LONG);
  bodies.writer("turn")("p0", { [field]: field === "output" ? LONG : file });
  const { output, truncated } = await bodies.read("turn", "p0");
  expect([output.slice(0, 5), output.slice(-3), output.length, truncated]).toEqual(["start", "end", 1_000_005, true]);
});

test("an output file that is a link is not followed", async () => {
  const [bodies, folder] = [new Bodies(scratchDirectory()), scratchDirectory()];
  writeFileSync(join(folder, "key"), "secret");
  symlinkSync(join(folder, "key"), join(folder, "out"));
  bodies.writer("turn")("p0", { output: "its start", outputFile: join(folder, "out") });
  expect(await bodies.read("turn", "p0")).toEqual({ output: "its start", truncated: true });
});

test("a record past its share keeps only a little of each later body", async () => {
  const bodies = new Bodies(scratchDirectory(), { ...BODY_BOUNDS, recordBytes: 5_000 });
  const save = bodies.writer("turn");
  for (const id of ["p0", "p1"]) save(id, { output: "x".repeat(10_000) });
  expect((await bodies.read("turn", "p0")).output).toHaveLength(10_000);
  expect((await bodies.read("turn", "p1")).output).toHaveLength(2_005);
});

test("records go when they are old, and the oldest when there is no room", async () => {
  const folder = scratchDirectory();
  const bodies = new Bodies(folder, { ...BODY_BOUNDS, bytes: 2_500 });
  for (const [name, days, size] of [
    ["new", 0, 1_000],
    ["newish", 1, 1_000],
    ["crowded", 2, 1_000],
  ]) {
    bodies.writer(name)("p0", { output: "x".repeat(size) });
    utimesSync(join(folder, name), new Date(), new Date(Date.now() - days * 86_400_000));
  }
  await bodies.prune();
  expect(readdirSync(folder)).toEqual(["new", "newish"]);
  utimesSync(join(folder, "newish"), new Date(), new Date(Date.now() - 31 * 86_400_000));
  await bodies.prune();
  await expect(bodies.read("newish", "p0")).rejects.toMatchObject({ code: "details_gone" });
});

test("no id leads out of the folder", async () => {
  const folder = scratchDirectory();
  new Bodies(folder).writer("outside")("p0", { text: "secret" });
  const bodies = new Bodies(join(folder, "inner"));
  await expect(bodies.read("../outside", "p0")).rejects.toMatchObject({ code: "details_gone" });
  await expect(bodies.read("turn", "../../outside/p0")).rejects.toMatchObject({ code: "details_gone" });
});
