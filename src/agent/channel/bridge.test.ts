import { join } from "node:path";
import { expect, test } from "vitest";
import { cleanUp } from "../../../test/harness/clean-up.ts";
import { writeFiles } from "../../../test/harness/project.ts";
import { scratchDirectory } from "../../../test/harness/scratch.ts";
import { startBridge } from "./bridge.ts";
import { Permissions } from "./permissions.ts";

test.each(["allow", "allow_session"])("a file that changed before %s is asked about again", async (decision) => {
  const cwd = writeFiles(scratchDirectory(), { "notes.txt": "old\n" });
  const patches = [];
  async function ask({ details }) {
    patches.push(details.preview.patch);
    writeFiles(cwd, { "notes.txt": "my own work\n" });
    return { answer: { decision: patches.length === 1 ? decision : "deny" }, by: { handle: "olivia" } };
  }
  const permissions = new Permissions({ ask }, { ownersRoom: async () => "room" }, 60);
  const bridge = await startBridge({ firstPort: 0, token: "token", cwd, decide: permissions.decide.bind(permissions) });
  cleanUp(bridge.close);
  const call = { tool_name: "Write", tool_input: { file_path: join(cwd, "notes.txt"), content: "the model's\n" } };
  const request = { method: "POST", headers: { Authorization: "Bearer token" }, body: JSON.stringify(call) };
  const { hookSpecificOutput } = await (await fetch(bridge.url, request)).json();
  expect(hookSpecificOutput.decision.behavior).toBe("deny");
  expect(patches).toEqual(["-old", "-my own work"].map((line) => expect.stringContaining(line)));
});
