import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { pino } from "pino";
import { connectMirror, generateKeypair, SealSession, signEnvelope, startMirror } from "../../src/seal/index.ts";
import { sealTools } from "../../src/seal/mcp/tools.ts";
import { cleanUp } from "../harness/clean-up.ts";
import { emptyDatabase } from "../harness/databases.ts";
import { checkout } from "../harness/machine.ts";
import { scratchDirectory } from "../harness/scratch.ts";

/** A real mirror in this process. `root` is its founder's key. */
export async function testMirror(dialect = "sqlite", options = {}) {
  const settings = {
    directory: scratchDirectory(),
    founder: generateKeypair(),
    rateLimits: false,
    retryMs: 20,
    log: pino({ level: "error" }, process.stderr),
    ...options,
    databaseUrl: options.databaseUrl ?? (await emptyDatabase(dialect)),
  };
  const running = await startMirror(settings);
  cleanUp(running.close);
  const client = connectMirror(running.url);
  const send = (method, path, body) => fetch(running.url + path, { method, body: JSON.stringify(body) });
  return {
    ...running,
    settings,
    root: settings.founder,
    client,
    send,
    post: async (envelope) => (await send("POST", "/documents", envelope)).status,
    statusOf: async ({ hash }) => (await send("GET", `/documents/${hash}`)).status,
    async add(...documents) {
      const refused = (await client.publishBatch(documents)).find(({ error }) => error && error.code !== "deleted");
      if (refused) throw new Error(refused.error.message);
    },
    hashes: async (query) => (await client.index(query)).items.map(({ hash }) => hash),
    titles: async (query, more) => (await client.resolve(query, more)).map(({ envelope }) => envelope.payload.title),
    again: (changes = {}) => testMirror(dialect, { ...settings, port: running.port, ...changes }),
  };
}

export const sign = (key, type, payload, more = {}) => signEnvelope({ type, payload, ...more }, key);
export const note = (key, title, body = title, more = {}) => sign(key, "knowledge", { title, body, ...more });
export const outcome = (key, { hash }, success = true) => sign(key, "outcome", { target: hash, success });
export const tombstone = (key, { hash }) => sign(key, "tombstone", { target: hash, reason: "author_request" });
export const citing = ({ hash }, stance) => ({ citations: [{ hash, stance }] });

/** A loopback server. `answer` gets `{method, url, headers, body}` and gives `{status, json}`. */
export async function testServer(answer) {
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const { status = 200, json = {}, ...reply } = await answer({ method, url, headers, body: await text(request) });
    response.writeHead(status, reply.headers).end(JSON.stringify(json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUp(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Calls the tool entries in this process: `await seal.call("remember", {content})`. */
export async function testSession(settings) {
  const session = await SealSession.open({ home: scratchDirectory(), ...settings });
  cleanUp(() => session.close());
  async function call(name, input = {}) {
    const tool = sealTools.find((each) => each.name === `seal_${name}`);
    return tool.handler(tool.input.parse(input), session, { signal: new AbortController().signal });
  }
  return { session, call };
}

/** The official MCP client, talking to `canon-mcp` over stdio. */
export async function connectMcp({ env }) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [`${checkout}/bin/canon-mcp.js`], env }),
  );
  cleanUp(() => client.close());
  async function call(name, input = {}) {
    const { content, isError } = await client.callTool({ name: `seal_${name}`, arguments: input });
    if (isError) throw new Error(content[0].text);
    return JSON.parse(content[0].text);
  }
  return { client, call };
}
