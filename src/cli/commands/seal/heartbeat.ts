import type { Command } from "commander";
import { CapabilityPayloadSchema } from "../../../seal/documents/payloads.ts";
import { describeIssues } from "../../../seal/envelope/envelope.ts";
import { startHeartbeat } from "../../../seal/invoke/heartbeat.ts";
import type { SealSession } from "../../../seal/session/session.ts";
import { readJsonValue } from "../../../seal/transfer/json-values.ts";
import { repeatable, wholeNumber } from "../../server-options.ts";
import { untilStopped } from "../../until-stopped.ts";

interface Flags {
  capability: string[];
  interval: number;
  once?: boolean;
  json?: boolean;
}

export function defineHeartbeat(command: Command, session: () => Promise<SealSession>): void {
  command
    .summary("Keep a provider's presence fresh")
    .description("Tell the mirror, until stopped, that this key's capabilities are on offer.")
    .option("--capability <file>", "also announce the capability in this JSON file (repeatable)", repeatable, [])
    .option("--interval <seconds>", "time between beats", wholeNumber(1, 8 * 3600), 60)
    .option("--once", "beat once and exit")
    .option("--json", "print one line of JSON after the first beat")
    .action(async ({ capability: files, interval, once, json }: Flags) => {
      const stopped = once || untilStopped();
      const seal = await session();
      const { first, capabilities, stop } = await startHeartbeat({
        mirror: seal.mirror,
        keypair: () => seal.signingKey(),
        capabilities: await Promise.all(files.map(readCapability)),
        intervalMs: interval * 1000,
      });
      const lines = [`${first.author} is present at ${seal.destination.location}.`, ...capabilities];
      console.log(json ? JSON.stringify({ did: first.author, ...first.payload, capabilities }) : lines.join("\n"));
      await stopped;
      await stop();
    });
}

async function readCapability(file: string): Promise<ReturnType<typeof CapabilityPayloadSchema.parse>> {
  const capability = CapabilityPayloadSchema.safeParse(await readJsonValue(file));
  if (!capability.success) throw new Error(`${file} is not a capability. ${describeIssues(capability.error)}`);
  return capability.data;
}
