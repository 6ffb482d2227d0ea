import type { Command } from "commander";

interface CommandEntry {
  name: string;
  summary: string;
  group: string;
  load(): Promise<{ define(command: Command): void | Promise<void> }>;
}

const TOOLS = "Tools for agents:";

export const commands: CommandEntry[] = [
  { group: TOOLS, name: "seal", summary: "Signed, searchable memory", load: () => import("./commands/seal.ts") },
  { group: TOOLS, name: "desk", summary: "Read-only market tools", load: () => import("./commands/desk.ts") },
];
