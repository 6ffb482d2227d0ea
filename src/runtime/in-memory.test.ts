import { uses } from "./claude/tool-uses.ts";
import { conformanceSuite } from "./conformance.fixture.ts";
import { inMemoryRuntime } from "./in-memory.fixture.ts";

conformanceSuite({ find: (model, env) => inMemoryRuntime(model.script, env), uses });
