import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { EventStream, eventFrame } from "../../http/event-stream.ts";
import { listen } from "../../http/listen.ts";
import { type ModelRequest, parseRequest } from "./request.ts";
import type { ReplyBlock, Script } from "./script.ts";

export interface ScriptedModel {
  url: string;
  /** Points the real Claude runtime here, and at nothing else. */
  env: Record<string, string>;
  close(): Promise<void>;
}

type Send = (type: string, fields?: Record<string, unknown>) => void;

const CHARACTERS_PER_TOKEN = 4;

/** A server on loopback that speaks the Messages API, with a script where the model would be. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const streams = new Set<EventStream>();
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.post("/v1/messages/count_tokens", async (c) => c.json({ input_tokens: tokensIn(await c.req.text()) }));
  app.post("/v1/messages", async (c) => {
    const request = parseRequest(await c.req.text());
    const reply = await script(request);
    if (!Array.isArray(reply)) {
      const { status, type, message, headers } = reply;
      return c.json({ type: "error", error: { type, message } }, status as ContentfulStatusCode, headers);
    }
    const drop = (): void => c.env.incoming.socket.destroySoon();
    if (reply.some(({ kind }, index) => kind === "drop" && (index === 0 || !request.stream))) {
      drop();
      return RESPONSE_ALREADY_SENT;
    }
    if (!request.stream)
      return c.json({ ...envelope(request), content: reply.flatMap(wireBlock), stop_reason: stopReason(reply) });
    const stream = new EventStream(c.env.outgoing);
    streams.add(stream);
    stream.onClose(() => streams.delete(stream));
    const send: Send = (type, fields) => stream.send(eventFrame(type, JSON.stringify({ type, ...fields })));
    void streamReply(request, reply, send, drop).finally(() => stream.end());
    return RESPONSE_ALREADY_SENT;
  });
  const { url, close } = await listen(app.fetch, { port: 0, address: "127.0.0.1", what: "scripted model" });
  return {
    url,
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "scripted-model",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    },
    close() {
      for (const stream of streams) stream.end();
      return close();
    },
  };
}

async function streamReply(request: ModelRequest, reply: ReplyBlock[], send: Send, drop: () => void): Promise<void> {
  send("message_start", { message: envelope(request) });
  let index = 0;
  for (const block of reply) {
    if (block.kind === "drop") return drop();
    if (block.kind === "pause") await block.until;
    if (block.kind === "pause" || block.kind === "stop") continue;
    const empty = { text: { text: "" }, thinking: { thinking: "", signature: "" }, tool: { input: {} } }[block.kind];
    send("content_block_start", { index, content_block: { ...wireBlock(block)[0], ...empty } });
    if (block.kind === "tool") {
      send("content_block_delta", {
        index,
        delta: { type: "input_json_delta", partial_json: JSON.stringify(block.input) },
      });
    } else if (block.kind === "thinking") {
      send("content_block_delta", { index, delta: { type: "thinking_delta", thinking: block.text } });
      send("content_block_delta", { index, delta: { type: "signature_delta", signature: "scripted" } });
    } else {
      for (const text of block.wordDelayMs > 0 ? block.text.split(/(?<=\s)/) : [block.text]) {
        send("content_block_delta", { index, delta: { type: "text_delta", text } });
        if (block.wordDelayMs > 0) await sleep(block.wordDelayMs);
      }
    }
    send("content_block_stop", { index: index++ });
  }
  const usage = { output_tokens: tokensIn(JSON.stringify(reply)) };
  send("message_delta", { delta: { stop_reason: stopReason(reply), stop_sequence: null }, usage });
  send("message_stop");
}

function envelope({ model, raw }: ModelRequest): Record<string, unknown> {
  const usage = { input_tokens: tokensIn(raw), output_tokens: 1 };
  return { id: wireId("msg"), type: "message", role: "assistant", model, content: [], stop_reason: null, usage };
}

function wireBlock(block: ReplyBlock): Record<string, unknown>[] {
  if (block.kind === "text") return [{ type: "text", text: block.text }];
  if (block.kind === "thinking") return [{ type: "thinking", thinking: block.text, signature: "scripted" }];
  return block.kind === "tool" ? [{ type: "tool_use", id: wireId("toolu"), name: block.name, input: block.input }] : [];
}

function stopReason(reply: ReplyBlock[]): string {
  const given = reply.find((block) => block.kind === "stop");
  if (given) return given.reason;
  return reply.some(({ kind }) => kind === "tool") ? "tool_use" : "end_turn";
}

function wireId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll("-", "")}`;
}

function tokensIn(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}
