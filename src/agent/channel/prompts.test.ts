import fc from "fast-check";
import { expect, test } from "vitest";
import { ignoresChannels } from "./launching-session.ts";
import { promptFromRelay } from "./prompts.ts";

const relayed = (tool_name, input_preview) =>
  promptFromRelay({ request_id: "abcde", tool_name, description: "", input_preview }, "/srv/project");

test.each([
  ["Bash", '{"command": "npm test"}', "Bash(npm test), exactly"],
  ["Bash", '{"command": "npm test", "dangerouslyDisableSandbox": true}', undefined],
  ["Bash", '{"command": "echo \'a\' && ls"}', undefined],
  ["Bash", '{"command": "curl -H [REDACTED] example.com"}', undefined],
  ["Bash", '{"command": "npm te…', undefined],
  ["Bash", "npm test", undefined],
  ["Write", '{"file_path": "/srv/project/a.ts", "content": "x"}', "Edit(/srv/project/a.ts), exactly"],
  ["Write", '{"file_path": "/srv/project/a.ts", "content": "x ⋯ 9 code points elided ⋯ y"}', undefined],
  ["mcp__seal__search", '{"query": "it\'s"}', "mcp__seal__search"],
  ["WebFetch", '{"url": "https://example.com"}', undefined],
])("the rule for a relayed %s %s", async (tool, preview, rule) => {
  expect((await relayed(tool, preview)).rule).toBe(rule);
});

test("no preview that was cut, at its end or in its middle, gives a rule, and each is shown as it came", () => {
  const command = fc.stringMatching(/^[a-z]{1,8}( [a-z./-]{1,8}){0,6}$/);
  const property = fc.asyncProperty(command, fc.nat(), async (words, at) => {
    const whole = JSON.stringify({ command: words });
    const head = whole.slice(0, at % whole.length);
    expect((await relayed("Bash", whole)).rule).toBe(`Bash(${words}), exactly`);
    for (const cut of [head, `${head}…`, `${head}⋯ 7 code points elided ⋯${whole.slice(head.length)}`]) {
      expect(await relayed("Bash", cut)).toMatchObject({ rule: undefined, preview: { json: cut.trim() } });
    }
  });
  return fc.assert(property, { seed: 8 });
});

test.each([
  [["claude"], true],
  [["/Users/olivia/My Tools/claude", "--resume"], true],
  [["/home/olivia/.local/share/claude/versions/2.1.358"], true],
  [["claude", "--dangerously-load-development-channels", "server:canon-channel"], false],
  [["claude", "--channels=plugin:canon@canon"], false],
  [["node", "/opt/inspector/cli.js"], false],
  [[], false],
])("whether %j ignores channels", (command, ignores) => {
  expect(ignoresChannels(command)).toBe(ignores);
});
