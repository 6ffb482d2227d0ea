import { dirname } from "node:path";
import { Argument, type Command, InvalidArgumentError } from "commander";
import { commandHint } from "../../local/command-hint.ts";
import {
  addToMcpHost,
  describeHostSetup,
  MCP_HOST_NAMES,
  type McpHostName,
  mcpSnippet,
} from "../../local/mcp-hosts.ts";
import { UsageError } from "../../local/usage-error.ts";
import { chosenServers, SERVER_CHOICES, type ServerChoice, serverChoice } from "../../setup/servers.ts";
import { type InstalledSkill, installSkills } from "../../setup/skills.ts";

const LOAD_CHANNEL =
  "The channel opens only in a session started with:\n  claude --dangerously-load-development-channels server:canon-channel";

export function define(command: Command): void {
  command
    .addArgument(new Argument("[host]", "write servers into this host's settings").choices(MCP_HOST_NAMES))
    .argument("[servers...]", `any of ${SERVER_CHOICES.join(", ")} (default: seal)`, servers)
    .option("--json", "print JSON")
    .action((host: McpHostName | undefined, named: ServerChoice[], { json }: { json?: boolean }) =>
      host ? setUpHost(host, named.length > 0 ? named : ["seal"], json) : showConfiguration(json),
    );
}

async function showConfiguration(json?: boolean): Promise<void> {
  const skills = await installSkills();
  const mcpServers = chosenServers(["channel", "seal", "desk"]);
  if (json) return console.log(JSON.stringify({ skills, mcpServers }));
  console.log(
    [
      describeSkills(skills),
      `Put the servers that you want in a project's .mcp.json, or in any MCP host's settings:\n${mcpSnippet(mcpServers)}`,
      LOAD_CHANNEL,
      `Or have them written for you, into ${MCP_HOST_NAMES.join(", ")}:\n  ${commandHint("setup claude-code channel seal")}`,
    ].join("\n\n"),
  );
}

async function setUpHost(host: McpHostName, choices: ServerChoice[], json?: boolean): Promise<void> {
  const withChannel = choices.includes("channel");
  if (withChannel && host !== "claude-code") throw new UsageError("Only claude-code can open a channel.");
  const setup = await addToMcpHost(host, chosenServers(choices));
  const skills = host === "claude-code" ? await installSkills() : [];
  const lines = [describeHostSetup(setup), describeSkills(skills), withChannel && LOAD_CHANNEL];
  console.log(json ? JSON.stringify({ ...setup, skills }) : lines.filter(Boolean).join("\n\n"));
}

function describeSkills(skills: InstalledSkill[]): string | undefined {
  const [first] = skills;
  if (!first) return undefined;
  const state = skills.some(({ changed }) => changed) ? "Installed" : "Already installed";
  return [
    `${state} in ${dirname(dirname(first.path))}: ${skills.map(({ name }) => `/${name}`).join(", ")}.`,
    ...skills.flatMap(({ name, backup }) => (backup ? `The earlier /${name} is kept as ${backup}.` : [])),
  ].join("\n");
}

function servers(typed: string, earlier: ServerChoice[] = []): ServerChoice[] {
  const choices = typed.split(",").filter(Boolean).map(serverChoice);
  if (choices.every((choice) => choice !== undefined)) return [...earlier, ...choices];
  throw new InvalidArgumentError(`Choose among ${SERVER_CHOICES.join(", ")}.`);
}
