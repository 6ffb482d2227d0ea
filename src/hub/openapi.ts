import { z } from "zod";
import { version } from "../local/package.ts";
import { api } from "../protocol/api.ts";
import { ACCESS, API_ROOT, type Endpoint, PAGE_SECRET_HEADER } from "../protocol/endpoint.ts";
import { errorReply } from "../protocol/values.ts";

type Json = Record<string, unknown>;

const RAW_TYPES = { bytes: "application/octet-stream", events: "text/event-stream" };
const NAMES = new Map<Endpoint, string>(Object.entries(api).map(([name, endpoint]) => [endpoint, name]));

export function openApiDocument(endpoints: Endpoint[]): Json {
  const paths: Record<string, Json> = {};
  for (const endpoint of endpoints) {
    const path = API_ROOT + endpoint.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [endpoint.method.toLowerCase()]: operation(endpoint) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Canon hub", version },
    paths,
    components: {
      responses: { Refusal: { description: "Why the call was refused", content: content(errorReply, "output") } },
      securitySchemes: {
        token: { type: "http", scheme: "bearer" },
        app: { type: "apiKey", in: "header", name: PAGE_SECRET_HEADER, description: "Sent with the app's cookie" },
      },
    },
  };
}

function operation(endpoint: Endpoint): Json {
  const reply = content(endpoint.reply, "output");
  return {
    operationId: NAMES.get(endpoint),
    summary: endpoint.summary,
    description: `Who may call it: ${ACCESS[endpoint.access]}`,
    "x-access": endpoint.access,
    security: endpoint.access === "anyone" ? [] : [{ token: [] }, { app: [] }],
    parameters: parameters(endpoint),
    requestBody: endpoint.body && { required: true, content: content(endpoint.body, "input") },
    responses: {
      200: { description: endpoint.creates ? "A repeat: the first result" : "Done", content: reply },
      ...(endpoint.creates && { 201: { description: "Made", content: reply } }),
      default: { $ref: "#/components/responses/Refusal" },
    },
  };
}

function parameters({ path, query }: Endpoint): Json[] {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => {
    return { name, in: "path", required: true, schema: { type: "string" } };
  });
  const inQuery = Object.entries(query?.shape ?? {}).map(([name, schema]) => {
    return { name, in: "query", required: !schema.safeParse(undefined).success, schema: jsonSchema(schema, "input") };
  });
  return [...inPath, ...inQuery];
}

function content(shape: Endpoint["reply"], io: "input" | "output"): Json {
  if (typeof shape === "string") return { [RAW_TYPES[shape]]: {} };
  return { "application/json": { schema: jsonSchema(shape, io) } };
}

function jsonSchema(schema: z.ZodType, io: "input" | "output"): Json {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return rest;
}
