import { commandName, type Parameter, parametersOf } from "./parameters.ts";
import type { Tool } from "./tool.ts";

export interface ReferenceOptions<Context> {
  title: string;
  introduction: string;
  tools: readonly Tool<Context>[];
  /** Where the tools are also commands: `{ program: "canary", prefix: "canary_" }`. */
  cli?: { program: string; prefix?: string };
}

export function referencePage<Context>({ title, introduction, tools, cli }: ReferenceOptions<Context>): string {
  const sections = tools.flatMap((tool) => [
    `## ${tool.name}`,
    tool.description,
    ...(cli ? [`Command: \`${[cli.program, commandName(tool.name, cli.prefix), ...usage(tool)].join(" ")}\``] : []),
    parameterTable(parametersOf(tool.input)),
  ]);
  const notice = "<!-- Generated from the tool registry. To refresh it, run the tests with CANON_UPDATE_DOCS=1. -->";
  return `${[`# ${title}`, notice, introduction, ...sections].join("\n\n")}\n`;
}

function usage<Context>({ positional = [] }: Tool<Context>): string[] {
  return positional.map((name) => name.toUpperCase());
}

function parameterTable(parameters: Parameter[]): string {
  if (parameters.length === 0) return "No parameters.";
  const rows = parameters.map((parameter) => {
    const { name, required, schema, description } = parameter;
    const fallback = schema.default === undefined ? "" : `\`${JSON.stringify(schema.default)}\``;
    const cells = [`\`${name}\``, typeOf(parameter), required ? "required" : fallback, description];
    return `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |`;
  });
  return ["| Parameter | Type | Default | Meaning |", "|---|---|---|---|", ...rows].join("\n");
}

function typeOf({ kind, isList, choices, schema }: Parameter): string {
  const item = choices?.map((choice) => `\`${choice}\``).join(", ") ?? (kind === "json" ? "JSON" : kind);
  if (isList) return `list of ${item}${schema.maxItems ? `, up to ${schema.maxItems}` : ""}`;
  const { minimum, maximum = Number.MAX_SAFE_INTEGER } = schema;
  return minimum !== undefined && maximum < Number.MAX_SAFE_INTEGER ? `${item}, ${minimum} to ${maximum}` : item;
}
