import type { Command } from "commander";
import { type LocalAgent, localAgents, revive } from "../../launch/local-agents.ts";
import { commandHint, shellQuote } from "../../local/command-hint.ts";
import { canonHome } from "../../local/home.ts";
import { untilStopped } from "../until-stopped.ts";

export function define(command: Command): void {
  command.option("--json", "print JSON").action(async ({ json }: { json?: boolean }) => {
    const items = await localAgents(canonHome());
    const none = `No agent has run on this machine. Start one with:\n  ${commandHint("up")}`;
    console.log(json ? JSON.stringify({ items, next: null }) : items.map(describe).join("\n\n") || none);
  });

  command
    .command("revive")
    .description("Start a stopped agent again, exactly as it was last started")
    .argument("<name>", "its profile or handle")
    .action(async (name: string) => {
      process.exitCode = await revive(canonHome(), name, untilStopped());
    });
}

function describe(agent: LocalAgent): string {
  const { name, handle, hub, state, mode, pid, launch } = agent;
  const status = [state, pid && `process ${pid}`, mode === "channel" && "channel, not revivable"].filter(Boolean);
  const lines = [`${name}  @${handle} on ${hub}  (${status.join(", ")})`];
  if (launch) lines.push(`  started in ${launch.cwd}`);
  if (state === "stopped" && agent.revivable) lines.push(`  ${commandHint(`agents revive ${shellQuote(name)}`)}`);
  if (!launch) lines.push(`  CANON_AGENT=${shellQuote(name)} ${commandHint("host")}`);
  return lines.join("\n");
}
