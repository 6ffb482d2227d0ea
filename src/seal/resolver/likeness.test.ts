import { expect, test } from "vitest";
import { noteDraft } from "../documents/note.ts";
import { isCopy, wordingOf } from "./likeness.ts";

const same = (a, b) => isCopy(wordingOf(noteDraft(a)), wordingOf(noteDraft(b)));

test.each([
  ["Use pnpm, not npm", "use  PNPM not npm."],
  ["Deploy from GitHub", "deploy from github"],
  ["The database listens on port 5432", "On port 5432 the database listens"],
  ["Always run the linter on Fridays, please", "Always on Fridays run the linter, please"],
  ["Postgres is the staging database", "The staging database is Postgres"],
])("%s is a copy of %s", (a, b) => expect(same(a, b)).toBe(true));

test.each([
  ["Use pnpm, not npm", "Use npm, not pnpm"],
  ["Don't use npm, use pnpm", "Don't use pnpm, use npm"],
  ["Use pnpm instead of npm", "Use npm instead of pnpm"],
  ["Seed before migrating", "Migrating before seed"],
  ["It listens on 5432", "It listens on 5433"],
  ["Staging is on port 5432, production on port 6543", "Staging is on port 6543, production on port 5432"],
  ["Needs node >= 20", "Needs node < 20"],
  ["Format with black, never with ruff", "Format with ruff, never with black"],
  ["Use tabs in Go, spaces in Python", "Use spaces in Go, tabs in Python"],
  ["The API calls the worker", "The worker calls the API"],
  ["Write it in C#", "Write it in C"],
  ["Run git branch -d", "Run git branch -D"],
  ["Set retries to -1", "Set retries to 1"],
])("%s is not a copy of %s", (a, b) => expect(same(a, b)).toBe(false));
