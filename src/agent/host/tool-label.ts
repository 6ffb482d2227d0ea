import { homedir } from "node:os";
import { storable } from "../../protocol/values.ts";
import type { ToolCall } from "../../runtime/types.ts";

const MAX_CHARACTERS = 200;
const TELLING_FIELDS = [
  "description",
  "command",
  "file_path",
  "notebook_path",
  "pattern",
  "url",
  "query",
  "skill",
  "path",
];

/** A call as one row of the room's margin. Where the project and the home lie is the owner's business. */
export function toolLabel({ name, input }: ToolCall, directory: string): { tool: string; label: string } {
  const telling = TELLING_FIELDS.map((field) => input[field]).find((value) => typeof value === "string") ?? "";
  const label = telling.replaceAll(`${directory}/`, "").replaceAll(directory, ".").replaceAll(`${homedir()}/`, "~/");
  return { tool: oneLine(name.replace(/^mcp__(canon__)?/, "").replaceAll("__", " ")), label: oneLine(label) };
}

function oneLine(text: string): string {
  const line = text.trim().replace(/\s+/g, " ");
  return storable(line.length > MAX_CHARACTERS ? `${line.slice(0, MAX_CHARACTERS - 1)}…` : line);
}
