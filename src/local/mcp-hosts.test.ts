import { lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { scratchDirectory } from "../../test/harness/scratch.ts";
import { addToMcpHost, canonServer, installedMcpHosts, MCP_HOSTS, mcpHostFile } from "./mcp-hosts.ts";
import { withServers } from "./mcp-hosts-edit.ts";

const seal = { command: "/opt/my tools/node", args: ["/opt/my tools/canon.js", "seal", "mcp"] };

function hostWith(host, content, platform = "darwin") {
  const machine = { env: { HOME: join(scratchDirectory(), "a home") }, platform };
  const path = mcpHostFile(host, machine);
  if (content !== undefined) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: 0o644 });
  }
  return { path, machine, add: () => addToMcpHost(host, { seal }, machine), text: () => readFileSync(path, "utf8") };
}

test.each([
  ["missing", undefined, {}],
  ["empty", "", {}],
  ["blank", " \r\n", {}],
  ["marked", '\uFEFF{"theme":"dark"}', { theme: "dark" }],
  ["CRLF", '{\r\n\t"theme": "dark"\r\n}\r\n', { theme: "dark" }],
])("every host's file is written once when it is %s", async (_, content, kept) => {
  for (const [host, { section }] of Object.entries(MCP_HOSTS)) {
    const { path, add, text } = hostWith(host, content);
    const { state, backup } = await add();
    expect(state).toBe("written");
    expect(backup && readFileSync(backup, "utf8")).toBe(content);
    expect(JSON.parse(text().replace("\uFEFF", ""))).toEqual({ ...kept, [section]: { seal } });
    if (content?.includes("\r\n")) expect(text()).not.toMatch(/[^\r]\n/);
    const snapshot = () => [text(), readdirSync(dirname(path))];
    const once = snapshot();
    expect((await add()).state).toBe("unchanged");
    expect(snapshot()).toEqual(once);
  }
});

test("comments, other servers and the person's own variables stay", async () => {
  const { add, text } = hostWith(
    "zed",
    `// Zed settings
{
    "context_servers": {
        "other": { "command": "other" }, // mine
        "seal": { "command": "old", "env": { "CANON_SEAL_MIRROR": "https://m.example" } },
    },
    /* large */ "id": 12345678901234567890,
}`,
  );
  await add();
  expect(text()).toMatch(/^\/\/ Zed settings\n.*"other" }, \/\/ mine.*\/\* large \*\/ "id": 12345678901234567890/s);
  expect(parse(text()).context_servers.seal).toEqual({ ...seal, env: { CANON_SEAL_MIRROR: "https://m.example" } });
  const onlyComments = hostWith("zed", "// nothing yet");
  await onlyComments.add();
  expect(onlyComments.text()).toMatch(/^\/\/ nothing yet\n\{/);
});

test.each([
  [["--mine"], ["--detail=brief", "--mine"]],
  [["--detail=brief"], ["--detail=brief"]],
  [
    ["--detail", "full"],
    ["--detail", "full"],
  ],
])("a default flag is written once, and gives way to the person's: %j", (earlier, expected) => {
  const entry = (flags) => ({ seal: { ...seal, args: [...seal.args, ...flags] } });
  const file = JSON.stringify({ servers: entry(earlier) });
  const edited = withServers(Buffer.from(file), entry(["--detail=brief"]), { section: "servers" }, "file");
  expect(JSON.parse(edited ?? file).servers).toEqual(entry(expected));
});

test.each([
  [
    { command: "old", args: ["old.js", "seal", "mcp", "--mine"], type: "stdio", timeout: 5, env: {} },
    { ...seal, args: [...seal.args, "--mine"], type: "stdio", timeout: 5, env: {} },
  ],
  [{ command: "npx", args: ["-y", "another", "server", "--theirs"] }, seal],
  [{ type: "http", url: "https://seal.example" }, seal],
])("what the person added to an earlier entry stays, where it still applies: %j", async (earlier, expected) => {
  const { add, text } = hostWith("claude-code", JSON.stringify({ mcpServers: { seal: earlier } }));
  await add();
  expect(JSON.parse(text()).mcpServers.seal).toEqual(expected);
  expect((await add()).state).toBe("unchanged");
});

test.each([
  ['{\n"a": }', /not valid JSON \(line 2\)/],
  ["nonsense", /not valid JSON/],
  ["// no\n{}", /not valid JSON/],
  ["[]", /does not hold a JSON object/],
  ['{"mcpServers": null}', /not an object/],
  ['{"mcpServers": {}, "mcpServers": {}}', /twice/],
  [Buffer.from("\uFEFF{}", "utf16le"), /not UTF-8/],
])("an invalid file is left alone: %s", async (content, message) => {
  const { path, add } = hostWith("claude-desktop", content);
  await expect(add()).rejects.toThrow(message);
  expect(readFileSync(path)).toEqual(Buffer.from(content));
  expect(readdirSync(dirname(path))).toHaveLength(1);
});

test("a linked file stays linked and keeps its mode, and its backup is private", async () => {
  const { path, add, machine } = hostWith("cursor");
  const real = join(scratchDirectory(), "mcp.json");
  writeFileSync(real, "{}", { mode: 0o640 });
  expect(installedMcpHosts(machine)).toEqual([]);
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(real, path);
  const { backup } = await add();
  expect(lstatSync(path).isSymbolicLink()).toBe(true);
  expect([statSync(real).mode & 0o777, statSync(backup).mode & 0o777]).toEqual([0o640, 0o600]);
  expect(installedMcpHosts(machine)).toEqual(["cursor"]);
});

test("where the file is not known, the answer is a snippet", async () => {
  const { state, snippet } = await hostWith("claude-desktop", undefined, "linux").add();
  expect([state, JSON.parse(snippet)]).toEqual(["manual", { mcpServers: { seal } }]);
});

test("a server is started by absolute paths, in the same Canon home", () => {
  const { command, args, env } = canonServer(["seal", "mcp"], { CANON_HOME: "here" });
  expect([command, args[0], env.CANON_HOME].every(isAbsolute)).toBe(true);
  expect(args.slice(1)).toEqual(["seal", "mcp"]);
});

test("any settings come through unchanged", () => {
  const settings = fc.dictionary(fc.stringMatching(/^[a-z "\\]{0,6}$/), fc.jsonValue({ maxDepth: 2 }));
  fc.assert(
    fc.property(settings, fc.constantFrom(0, 2, "\t"), (value, indent) => {
      const before = JSON.stringify(value, null, indent);
      const after = withServers(Buffer.from(before), { seal }, MCP_HOSTS["claude-code"], "file");
      expect(JSON.parse(after)).toEqual({ ...JSON.parse(before), mcpServers: { seal } });
    }),
  );
});
