// An MCP server whose one tool is named by the file in its first argument. It crashes on request, or without that file.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const name = readFileSync(process.argv[2], "utf8");
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name, version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name, inputSchema: { type: "object" } }] }),
  "tools/call": ({ arguments: input }) =>
    input.crash
      ? process.exit(1)
      : { content: [{ type: "text", text: `${name} ${process.env.GREETING} ${process.env.ANTHROPIC_API_KEY}` }] },
};
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (results[method]) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method](params) }));
}
