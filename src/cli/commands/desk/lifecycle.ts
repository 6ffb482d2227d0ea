import { type Command, Option } from "commander";
import type { Status } from "../../../desk/answers/status.ts";
import type { Daemon } from "../../../desk/daemon/daemon.ts";
import { INSTRUCTIONS, PROFILES } from "../../../desk/tools/registry.ts";
import { packageRoot, version } from "../../../local/package.ts";
import { UsageError } from "../../../local/usage-error.ts";
import { describeFailure } from "../../../tools/tool.ts";
import { untilStopped } from "../../until-stopped.ts";
import { clientFor, report } from "./client.ts";

const JSON_FLAG = ["--json", "print the result as JSON"] as const;

export function defineLifecycle(desk: Command): void {
  desk
    .command("mcp")
    .description("Serve the tools to an MCP host, over stdio")
    .addOption(
      new Option("--profile <name>", "monitor has only the brief and status")
        .choices(Object.keys(PROFILES))
        .default("full"),
    )
    .action(async ({ profile }: { profile: keyof typeof PROFILES }, command: Command) => {
      const { serveTools } = await import("../../../tools/mcp-server.ts");
      await serveTools({
        name: "canary",
        version,
        instructions: INSTRUCTIONS,
        tools: PROFILES[profile],
        context: () => clientFor(command),
      });
      process.exit();
    });
  desk
    .command("daemon")
    .description("Run the daemon in the foreground. Other commands start it when they need it")
    .addOption(new Option("--on-demand", "leave quietly if one is running").hideHelp())
    .option("--json", "print one line when it is ready")
    .action(runDaemon);
  desk
    .command("setup")
    .description("Add the desk to an MCP host. With no host, print what to paste")
    .argument("[host]", "claude-code, claude-desktop, cursor or zed")
    .addOption(
      new Option("--profile <name>", "monitor is added as a second server")
        .choices(Object.keys(PROFILES))
        .default("full"),
    )
    .option(...JSON_FLAG)
    .action(setUp);
  desk
    .command("restart")
    .description("Stop the daemon and start this version's")
    .option(...JSON_FLAG)
    .action(restart);
  desk
    .command("stop")
    .description("Stop the daemon")
    .option(...JSON_FLAG)
    .action(stop);
  desk
    .command("update")
    .description("Update Canon, or say how to")
    .option(...JSON_FLAG)
    .action(update);
  desk
    .command("version")
    .description("This program's version, and the daemon's")
    .option(...JSON_FLAG)
    .action(showVersion);
}

async function runDaemon({ onDemand, json }: { onDemand?: boolean; json?: boolean }, command: Command): Promise<void> {
  const stopped = untilStopped();
  const { paths, env, isDemo } = clientFor(command);
  const log = (await import("../../../local/log.ts")).createLog("desk");
  let daemon: Daemon;
  try {
    daemon = isDemo
      ? await (await import("../../../launch/desk-demo.ts")).openDemoDaemon({ paths, log, env })
      : await (await import("../../../desk/daemon/daemon.ts")).openDaemon({
          paths,
          env,
          log,
          fetch: env.CANARY_OFFLINE ? null : fetch,
        });
  } catch (error) {
    if (onDemand && describeFailure(error).code === "daemon_running") return;
    throw error;
  }
  log.info(`Version ${version} is listening on ${paths.socket}.`);
  if (json) console.log(JSON.stringify({ socket: paths.socket, pid: process.pid }));
  await Promise.race([stopped, daemon.idle]);
  await daemon.close();
  log.info("Stopped.");
  process.exit();
}

async function setUp(named: string | undefined, { profile }: { profile: string }, command: Command): Promise<void> {
  const { addToMcpHost, canonServer, describeHostSetup, MCP_HOST_NAMES, mcpSnippet } = await import(
    "../../../local/mcp-hosts.ts"
  );
  const host = MCP_HOST_NAMES.find((name) => name === named);
  if (named && !host) throw new UsageError(`There is no host named ${named}. There are: ${MCP_HOST_NAMES.join(", ")}.`);
  const { isDemo } = clientFor(command);
  const name = ["canary", ...(profile === "full" ? [] : [profile]), ...(isDemo ? ["demo"] : [])].join("-");
  const args = ["desk", "mcp", ...(profile === "full" ? [] : ["--profile", profile]), ...(isDemo ? ["--demo"] : [])];
  const servers = { [name]: canonServer(args) };
  if (!host) return report(command, { mcpServers: servers }, mcpSnippet(servers));
  const setup = await addToMcpHost(host, servers);
  report(command, setup, describeHostSetup(setup));
}

async function stopRunning(command: Command): Promise<boolean> {
  return (await import("../../../desk/daemon/lifecycle.ts")).stopDaemon(clientFor(command).paths);
}

async function stop(_: object, command: Command): Promise<void> {
  const stopped = await stopRunning(command);
  report(command, { stopped }, stopped ? "The daemon has stopped." : "The daemon was not running.");
}

async function restart(_: object, command: Command): Promise<void> {
  await stopRunning(command);
  const { daemon_version, pid, state } = (await clientFor(command).call("status", {})) as Status;
  report(
    command,
    { daemon_version, pid, state },
    `The daemon (version ${daemon_version}) is running as process ${pid}. The gateway is ${state}.`,
  );
}

async function update(_: object, command: Command): Promise<void> {
  const outcome = await (await import("../../../desk/update.ts")).updateInstallation(packageRoot, process.env);
  if (outcome.kind === "manual") return report(command, outcome, outcome.instructions);
  if (outcome.kind === "current") return report(command, outcome, `Already up to date, at ${outcome.at}.`);
  await stopRunning(command);
  report(
    command,
    outcome,
    `Updated from ${outcome.from} to ${outcome.to}. Quit and reopen your MCP hosts: they still run the old program.`,
  );
}

async function showVersion(_: object, command: Command): Promise<void> {
  const running = ((await clientFor(command).callIfRunning("status")) as Status | undefined)?.daemon_version ?? null;
  const advice = running && running !== version ? " Run `canary restart`." : "";
  report(
    command,
    { version, daemon_version: running },
    `canary ${version}\nThe daemon is ${running ? `version ${running}` : "not running"}.${advice}`,
  );
}
