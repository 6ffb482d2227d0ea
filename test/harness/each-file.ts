import fc from "fast-check";
import { afterAll, beforeEach, vi } from "vitest";
import { cleanUpScope } from "./clean-up.ts";

fc.configureGlobal({ seed: Number(process.env.CANON_TEST_SEED ?? 7420) });

afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});
afterAll(cleanUpScope());
beforeEach(() => cleanUpScope());
