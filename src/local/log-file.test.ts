import { closeSync, openSync, readFileSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { scratchDirectory } from "../../test/harness/scratch.ts";
import { LOG_FILE_VARIABLE, rotateOwnOutput } from "./log-file.ts";

afterEach(() => vi.useRealTimers());

test("a log that passes 5 MiB while it is open starts again, and only its last part is kept", () => {
  vi.useFakeTimers();
  const path = join(scratchDirectory(), "hub.log");
  const env = { [LOG_FILE_VARIABLE]: path };
  rotateOwnOutput(env);
  const output = openSync(path, "a", 0o600);
  for (const text of ["a".repeat(6 * 2 ** 20), "b".repeat(5 * 2 ** 20), "c", "Newest\n"]) {
    writeSync(output, text);
    vi.advanceTimersByTime(60_000);
  }
  closeSync(output);
  expect(readFileSync(path, "utf8")).toBe("Newest\n");
  const kept = readFileSync(`${path}.1`, "utf8");
  expect([kept.length, kept.at(0), kept.at(-1)]).toEqual([5 * 2 ** 20 + 1, "b", "c"]);
  expect(statSync(`${path}.1`).mode & 0o777).toBe(0o600);
  expect(env).toEqual({});
});
