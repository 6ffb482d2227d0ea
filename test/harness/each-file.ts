import fc from "fast-check";
import { afterAll, beforeEach } from "vitest";
import { cleanUpScope } from "./clean-up.ts";

fc.configureGlobal({ seed: Number(process.env.CANON_TEST_SEED ?? 7420) });

afterAll(cleanUpScope());
beforeEach(() => cleanUpScope());
