import type { Command } from "commander";
import { z } from "zod";
import { readStdin } from "../../../local/input-limits.ts";
import { UsageError } from "../../../local/usage-error.ts";
import { publishTool, rememberTool, resolveTool, respondTool, sealTools } from "../../../seal/mcp/tools.ts";
import type { SealSession } from "../../../seal/session/session.ts";
import { readJsonValue } from "../../../seal/transfer/json-values.ts";
import { addToolCommands } from "../../../tools/commands.ts";
import type { Tool } from "../../../tools/tool.ts";
import { present } from "./present.ts";

const rememberFromStdin: typeof rememberTool = {
  ...rememberTool,
  input: rememberTool.input.extend({ content: z.string().min(1).describe("The lesson; - reads it from stdin") }),
  handler: async ({ content, ...input }, ...rest) =>
    rememberTool.handler({ ...input, content: content === "-" ? await readStdin() : content }, ...rest),
};

const publishInput = publishTool.input.extend({
  payload: publishTool.input.shape.payload.optional().describe("The document's fields"),
  file: z.string().optional().describe("Or a JSON file that holds them; - is stdin"),
});

const publishFromFile: Tool<SealSession, typeof publishInput> = {
  ...publishTool,
  input: publishInput,
  positional: ["type", "file"],
  async handler({ file, payload: given, ...draft }, ...rest) {
    if ((file === undefined) === (given === undefined)) throw new UsageError("Give either a file or --payload.");
    const payload = publishTool.input.shape.payload.safeParse(file ? await readJsonValue(file) : given).data;
    if (!payload) throw new Error(`${file} must hold one JSON object: the document's fields.`);
    return publishTool.handler({ ...draft, payload }, ...rest);
  },
};

const respondInWords: Tool<SealSession> = {
  ...respondTool,
  input: respondTool.input.extend({
    success: z.boolean("Give --success if it worked, or --no-success.").describe("It worked"),
    evidence: z.string().optional().describe("What you ran and saw"),
  }),
};

export function defineToolCommands(parent: Command, context: () => Promise<SealSession>): void {
  const forShells: Tool<SealSession>[] = [rememberFromStdin, publishFromFile, respondInWords];
  const tools = sealTools.map((tool) => forShells.find(({ name }) => name === tool.name) ?? tool);
  const commands = addToolCommands(parent, tools, {
    prefix: "seal_",
    context,
    present: ({ name }, result) => present(name, result),
  });
  const takesProse = [rememberTool.name, resolveTool.name];
  for (const [at, { name }] of tools.entries())
    if (takesProse.includes(name)) allowLeadingDash(commands[at] as Command);
}

/** A list item or a sentence about a flag is text, while one word that begins with a dash is still a mistyped flag. */
function allowLeadingDash(command: Command): void {
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args) => {
    const { operands, unknown } = parseOptions(args);
    const [first = "", ...rest] = unknown;
    if (!/^[^=]*\s/.test(first)) return { operands, unknown };
    const after = command.parseOptions(rest);
    return { operands: [...operands, first, ...after.operands], unknown: after.unknown };
  };
}
