import { expect, test } from "vitest";
import { whyQueued } from "./why-queued.ts";

const queuedBy = { id: "1", handle: "teammate", name: "Teammate" };
const worker = (changes) => ({ owner: { id: "2" }, online: true, queuers: "everyone", paused: null, ...changes });

test.each([
  ["to come online", [worker({ online: false })]],
  ["takes work from Teammate", [worker({ queuers: [] }), worker({ online: false })]],
  ["paused. The limit is reached.", [worker({ queuers: [] }), worker({ paused: "The limit is reached." })]],
  ["to finish earlier tasks", [worker({ paused: "The limit is reached." }), worker()]],
])("a queued task says: %s", (words, workers) => expect(whyQueued({ queuedBy }, { workers })).toContain(words));
