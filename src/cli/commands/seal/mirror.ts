import { join } from "node:path";
import type { Command } from "commander";
import { z } from "zod";
import { canonHome } from "../../../local/home.ts";
import { DidSchema } from "../../../seal/envelope/envelope.ts";
import { loadIdentity } from "../../../seal/identity/key-file.ts";
import { hashField } from "../../../seal/mcp/entry.ts";
import { limitsFromEnvironment } from "../../../seal/mirror/limits.ts";
import type { StartMirrorOptions } from "../../../seal/mirror/start-mirror.ts";
import { keyFileFor } from "../../../seal/session/settings.ts";
import { storeAt } from "../../../seal/store/blob-store.ts";
import { parseWith } from "../../parse-with.ts";
import { databaseOption, repeatable, type ServerFlags, wholeNumber, withServerOptions } from "../../server-options.ts";
import { untilStopped } from "../../until-stopped.ts";

const MIRROR_PORT = 7421;

interface Flags extends ServerFlags {
  peer: string[];
  root: string[];
  repairInterval: number;
  allowUnregisteredTypes?: boolean;
}

const peerUrl = z.url({ protocol: /^https?$/, error: "must start with http:// or https://" });

export function defineMirror(command: Command): void {
  withServerOptions(command.enablePositionalOptions(), MIRROR_PORT)
    .summary("Serve a mirror")
    .description("Serve a mirror. Whoever can reach its port can read it and publish to it.")
    .option("--peer <url>", "exchange every document with this mirror (repeatable)", each(peerUrl), [])
    .option("--repair-interval <seconds>", "how often to ask peers for what was missed", wholeNumber(1, 86_400), 30)
    .option("--root <did>", "trust this DID, besides the founder (repeatable)", each(DidSchema), [])
    .option("--allow-unregistered-types", "take types that no schema document defines")
    .action(serve);

  command
    .command("withhold")
    .description("Stop serving a document from this mirror, whether or not it is running")
    .addOption(databaseOption())
    .option("--blob-url <url>", "the mirror's folder or bucket, if it has one")
    .argument("<hash>", "the document's hash", parseWith(hashField("")))
    .option("--undo", "serve it again")
    .action(async (hash: string, { undo, ...given }: Partial<Flags> & { undo?: boolean }) => {
      const { withholdBesideMirror } = await import("../../../seal/mirror/start-mirror.ts");
      await withholdBesideMirror(await placeOf({ ...command.opts<Flags>(), ...given }), hash, !undo);
      console.log(undo ? `Serving ${hash} again.` : `Withholding ${hash}.`);
    });
}

async function serve(flags: Flags): Promise<void> {
  const stopped = untilStopped();
  const { startMirror } = await import("../../../seal/mirror/start-mirror.ts");
  const { url, founder, close } = await startMirror({
    ...flags,
    ...(await placeOf(flags)),
    peers: flags.peer,
    roots: flags.root,
    repairMs: flags.repairInterval * 1000,
    rateLimits: flags.rateLimits && limitsFromEnvironment(process.env),
  });
  const address = flags.publicUrl ?? url;
  const greeting = `The mirror is at ${address}, founded by ${founder}.\nTo use it: export CANON_SEAL_MIRROR=${address}`;
  console.log(flags.json ? JSON.stringify({ url }) : greeting);
  await stopped;
  await close();
}

async function placeOf({ databaseUrl, blobUrl }: Flags): Promise<StartMirrorOptions & { directory: string }> {
  const home = canonHome();
  return {
    directory: join(home, "seal", "mirror"),
    databaseUrl: databaseUrl || undefined,
    store: blobUrl ? storeAt(blobUrl) : undefined,
    founder: (await loadIdentity(keyFileFor({ home }))).current,
  };
}

function each(schema: z.ZodType<string>): (text: string, earlier: string[]) => string[] {
  return (text, earlier) => repeatable(parseWith(schema)(text), earlier);
}
