import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect } from "vitest";

/** Fails when a generated page, named from the project's root, is stale. `CANON_UPDATE_DOCS=1` rewrites it. */
export function expectGeneratedPage(path, generated, env = process.env) {
  const file = resolve(import.meta.dirname, "../..", path);
  if (env.CANON_UPDATE_DOCS) writeFileSync(file, generated);
  const stored = existsSync(file) ? readFileSync(file, "utf8") : "";
  expect(stored, `${path} is stale. Run this test with CANON_UPDATE_DOCS=1.`).toBe(generated);
}
