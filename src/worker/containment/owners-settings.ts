import { join } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../../local/json-file.ts";
import { ownersFolder } from "../../runtime/rules.ts";

/** What it takes to reach a model. The rest could widen the sandbox, as `sandbox.excludedCommands` does. */
const ownersSettings = z.object({
  env: z.record(z.string(), z.coerce.string()).default({}),
  model: z.string().optional(),
  modelOverrides: z.record(z.string(), z.string()).optional(),
  apiKeyHelper: z.string().optional(),
  awsAuthRefresh: z.string().optional(),
  awsCredentialExport: z.string().optional(),
  gcpAuthRefresh: z.string().optional(),
});

/** The part of the owner's Claude Code settings that a worker takes over. */
export async function readOwnersSettings(env: NodeJS.ProcessEnv): Promise<z.infer<typeof ownersSettings>> {
  return (await readJsonFile(join(ownersFolder(env), "settings.json"), ownersSettings)) ?? { env: {} };
}
