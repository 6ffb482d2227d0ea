import { readdirSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchDirectory } from "../../../test/harness/scratch.ts";
import { pruneOldFiles } from "./prune.ts";
import { workerFolder } from "./records.ts";

test("old logs and notes go, then the oldest logs past 1 GiB, and never today's or an unsent result", async () => {
  const home = scratchDirectory();
  function leave(folder, name, daysAgo, bytes = 1) {
    const path = join(workerFolder(home, folder), name);
    const at = new Date(Date.now() - daysAgo * 24 * 3600_000);
    writeFileSync(path, "");
    truncateSync(path, bytes);
    utimesSync(path, at, at);
  }
  async function left() {
    await pruneOldFiles(home);
    return ["logs", "lineages", "runs"].map((folder) => readdirSync(workerFolder(home, folder)));
  }
  leave("logs", "recent", 29);
  leave("logs", "old", 31);
  leave("lineages", "recent", 364);
  leave("lineages", "old", 366);
  leave("runs", "unsent", 400);
  expect(await left()).toEqual([["recent"], ["recent"], ["unsent"]]);
  leave("logs", "huge", 0, 2 ** 30 + 1);
  expect(await left()).toEqual([["huge"], ["recent"], ["unsent"]]);
});
