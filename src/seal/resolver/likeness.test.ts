import { expect, test } from "vitest";
import { noteDraft } from "../documents/note.ts";
import { fingerprintOf } from "./likeness.ts";

const same = (a, b) => fingerprintOf(noteDraft(a)) === fingerprintOf(noteDraft(b));

test.each([
  ["Use pnpm, not npm", "use  PNPM not npm."],
  ["Deploy from GitHub", "deploy from github"],
  ["The database listens on port 5432", "On port 5432 the database listens"],
])("%s is a copy of %s", (a, b) => expect(same(a, b)).toBe(true));

test.each([
  ["Use pnpm, not npm", "Use npm, not pnpm"],
  ["Don't use npm, use pnpm", "Don't use pnpm, use npm"],
  ["Use pnpm instead of npm", "Use npm instead of pnpm"],
  ["Seed before migrating", "Migrating before seed"],
  ["It listens on 5432", "It listens on 5433"],
  ["Staging is on port 5432, production on port 6543", "Staging is on port 6543, production on port 5432"],
  ["Needs node >= 20", "Needs node < 20"],
])("%s is not a copy of %s", (a, b) => expect(same(a, b)).toBe(false));
