import { join } from "node:path";
import { expect, test } from "vitest";
import { serversToMount } from "../../src/agent/host/mounts/config.ts";
import { verifyDocuments } from "../../src/seal/transfer/import.ts";
import { withVariables } from "../../src/setup/service/variables.ts";
import { writeFiles } from "../harness/project.ts";
import { scratchDirectory } from "../harness/scratch.ts";

const fileOf = (content) => join(writeFiles(scratchDirectory(), { file: content }), "file");

test.each(["\n", "\r\n", "\r"])("a service's variables are read with lines that end in %j", (end) => {
  expect(withVariables(`A="1"${end}B="2"${end}`, new Map([["B", "3"]]))).toBe('A="1"\nB="3"\n');
});

test.each(["\n", "\r\n", "\r"])("lines that end in %j are counted, wherever a read ends", async (end) => {
  const path = fileOf(`${"{}".padEnd(65_535)}${end}${end}{}`);
  const { faults } = await verifyDocuments(path);
  expect(faults.map(({ place }) => place)).toEqual([`${path}, line 1`, `${path}, line 3`]);
});

test("an MCP server's command is trimmed, and a blank one or a comment is refused by name", async () => {
  const read = (content) => serversToMount({ mcpConfigs: [fileOf(content)], env: {} }, {});
  expect((await read({ mcpServers: { notes: { command: " node " } } })).get("notes").command).toBe("node");
  await expect(read({ mcpServers: { notes: { command: "" } } })).rejects.toThrow(/is empty.*notes\.command/s);
  await expect(read("// Ours\n{}")).rejects.toThrow("no comments");
});
