import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { z } from "zod";
import { commands } from "../../src/cli/command-list.ts";
import { DESK_TOOLS } from "../../src/desk/tools/registry.ts";
import { openApiDocument } from "../../src/hub/openapi.ts";
import { api } from "../../src/protocol/api.ts";
import { sealTools } from "../../src/seal/mcp/tools.ts";
import { checkout } from "../harness/machine.ts";

// What programs are written against, as one fact a line. A fact that a release had must stay true.

const manifest = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));

/** A JSON Schema's fields, types and choices. For an input, also that nothing more has become required. */
export function schemaFacts(at, schema, isInput) {
  const { type, properties = {}, required = [], items, anyOf = [], oneOf = [] } = schema;
  const choices = schema.enum ?? ("const" in schema ? [schema.const] : []);
  const isLeaf = type && type !== "null" && !items && !schema.properties;
  const variant = (each) => Object.values(each.properties ?? {}).find((field) => "const" in field)?.const;
  return [
    ...(choices.length > 0 ? choices.map((choice) => `${at} = ${choice}`) : isLeaf ? [`${at}: ${type}`] : []),
    ...(isInput && type === "object" ? [`${at} requires only [${required.toSorted()}]`] : []),
    ...Object.entries(properties).flatMap(([name, field]) => schemaFacts(`${at}.${name}`, field, isInput)),
    ...(items ? schemaFacts(`${at}[]`, items, isInput) : []),
    ...[...anyOf, ...oneOf].flatMap((each) =>
      schemaFacts(variant(each) ? `${at}(${variant(each)})` : at, each, isInput),
    ),
  ];
}

function routeFacts() {
  const operations = Object.entries(openApiDocument(Object.values(api)).paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation]),
  );
  const bodyFacts = (at, body, isInput) =>
    Object.values(body?.content ?? {}).flatMap(({ schema = {} }) => schemaFacts(at, schema, isInput));
  return operations.flatMap(([route, { operationId, parameters = [], requestBody, responses, ...rest }]) => [
    `${route} is ${operationId}, for ${rest["x-access"]}, and answers ${Object.keys(responses)}`,
    ...parameters.map(({ name, required }) => `${operationId} ${required ? "needs" : "takes"} ${name}`),
    ...bodyFacts(`${operationId} body`, requestBody, true),
    ...bodyFacts(`${operationId} reply`, responses[200], false),
  ]);
}

async function toolFacts() {
  const folder = join(checkout, "src/agent/verbs");
  const files = readdirSync(folder, { recursive: true }).filter((name) => /(?<!\.test|\.fixture)\.ts$/.test(name));
  const exported = (await Promise.all(files.map((name) => import(join(folder, name))))).flatMap(Object.values).flat();
  const verbs = exported.filter((each) => each?.scope && each.input);
  return [...sealTools, ...DESK_TOOLS, ...verbs].flatMap(({ name, input }) =>
    schemaFacts(name, z.toJSONSchema(input, { io: "input", unrepresentable: "any" }), true),
  );
}

/** Some commands define their flags only once they are chosen. */
function chosen(parent, command) {
  for (const hook of parent._lifeCycleHooks.preSubcommand ?? []) hook(parent, command);
  return command;
}

/** Every command and subcommand, with the words that name it. */
export async function everyCommand() {
  const program = new Command("canon");
  for (const { name, summary, load } of commands)
    await (await load()).define(program.command(name).description(summary));
  const under = (parent, words) =>
    parent.commands
      .map((each) => chosen(parent, each))
      .flatMap((each) => [[`${words} ${each.name()}`, each], ...under(each, `${words} ${each.name()}`)]);
  return under(program, "canon");
}

async function commandFacts() {
  return [
    ...Object.keys(manifest.bin),
    ...(await everyCommand()).flatMap(([words, { options, registeredArguments }]) => [
      `${words} needs ${registeredArguments.filter(({ required }) => required).length} arguments`,
      ...options.flatMap(({ long, argChoices = [] }) => [
        `${words} ${long}`,
        ...argChoices.map((each) => `${words} ${long} ${each}`),
      ]),
    ]),
  ];
}

async function exportFacts() {
  const entries = { canon: "src/seal/index.ts", "canon/client": "src/client/index.ts" };
  const facts = Object.entries(entries).map(async ([name, file]) => {
    const values = Object.entries(await import(join(checkout, file)));
    const types = [...readFileSync(join(checkout, file), "utf8").matchAll(/export type \{([^}]*)\}|\btype (\w+)/g)];
    const methods = (value) =>
      Object.getOwnPropertyNames(value?.prototype ?? {}).filter((each) => each !== "constructor");
    return [
      ...values.flatMap(([key, value]) => [
        `${name} ${key}`,
        ...methods(value).map((method) => `${name} ${key}#${method}`),
      ]),
      ...types.flatMap(([, list, one]) => (list ?? one).match(/\w+/g)).map((type) => `${name} type ${type}`),
    ];
  });
  return (await Promise.all(facts)).flat();
}

export const surfaces = { routes: routeFacts, tools: toolFacts, commands: commandFacts, exports: exportFacts };
