import { cancel, intro, log, multiselect, outro, select, text } from "@clack/prompts";
import { commandHint } from "../../../local/command-hint.ts";
import {
  addToMcpHost,
  canonServer,
  describeHostSetup,
  installedMcpHosts,
  MCP_HOST_NAMES,
  MCP_HOSTS,
  type McpHostName,
  type McpServers,
  mcpSnippet,
} from "../../../local/mcp-hosts.ts";
import { findPersonCredential } from "../../../local/person-credential.ts";
import { SealSession } from "../../../seal/session/session.ts";
import { settingsFromEnvironment } from "../../../seal/session/settings.ts";

export async function walkThroughSetup(): Promise<void> {
  intro("Seal: signed, searchable memory for your agents");
  const mirror = await chooseMirror();
  const hosts = typeof mirror === "symbol" ? mirror : await chooseHosts();
  if (typeof mirror === "symbol" || typeof hosts === "symbol") return cancel("Nothing was changed.");

  const seal = await SealSession.open(await settingsFromEnvironment({ ...process.env, CANON_SEAL_MIRROR: mirror }));
  log.info(`You are ${(await seal.identity()).current.did}\nThe key is in ${seal.keyFile}. Back it up.`);
  await seal.mirror.info().catch((error: Error) => log.warn(error.message));
  await seal.close();

  const server = canonServer(["seal", "mcp", "--detail=brief"]);
  const servers: McpServers = { seal: { ...server, env: { ...server.env, CANON_SEAL_MIRROR: mirror } } };
  for (const host of hosts) {
    try {
      log.success(describeHostSetup(await addToMcpHost(host, servers)));
    } catch (error) {
      log.error((error as Error).message);
      process.exitCode = 1;
    }
  }
  if (hosts.length === 0) console.log(`\nAdd this to your MCP host's settings:\n${mcpSnippet(servers)}\n`);
  outro(`Ask your agent to remember something, or try: ${commandHint('seal remember "…"')}`);
}

/** The answer is a value for `CANON_SEAL_MIRROR`. It is always written, so that a later sign-in does not change it. */
async function chooseMirror(): Promise<string | symbol> {
  const hub = await findPersonCredential();
  const named = process.env.CANON_SEAL_MIRROR;
  const choice = await select({
    message: "Where should documents be kept?",
    initialValue: named && named !== "local" ? "other" : undefined,
    options: [
      ...(hub ? [{ value: "hub", label: "On your team's hub", hint: hub.url }] : []),
      { value: "local", label: "On this machine only", hint: "nothing leaves it" },
      { value: "other", label: "On a mirror", hint: "whoever can reach it can read them" },
    ],
  });
  if (choice !== "other") return choice;
  return text({
    message: "The mirror's address",
    initialValue: named?.startsWith("http") ? named : undefined,
    validate: (value) => (/^https?:\/\/[^/\s]/.test(value ?? "") ? undefined : "Start it with http:// or https://."),
  });
}

function chooseHosts(): Promise<McpHostName[] | symbol> {
  const installed = installedMcpHosts();
  return multiselect({
    message: "Add Seal to which hosts? Space chooses, Enter goes on.",
    required: false,
    initialValues: installed.length > 0 ? installed : ["claude-code"],
    options: MCP_HOST_NAMES.map((value) => ({
      value,
      label: MCP_HOSTS[value].title,
      hint: installed.includes(value) ? "found" : undefined,
    })),
  });
}
