import type { HubClient } from "../client/hub-client.ts";
import { commandHint } from "../local/command-hint.ts";
import { readSettingsFile } from "../local/json-file.ts";
import { callersDirectory } from "../local/paths.ts";
import { UsageError } from "../local/usage-error.ts";
import { workApi } from "../protocol/work.ts";
import type { Change } from "../protocol/work-values.ts";
import { configPath, repoConfig } from "./config.ts";
import { Clone } from "./git/clone.ts";

/** The id of the repository that was named, or of the clone that the command was typed in, or of the only one. */
export async function chosenRepo(hub: HubClient, named: string | undefined, env: NodeJS.ProcessEnv): Promise<string> {
  const clone = named ? undefined : await Clone.containing(callersDirectory(env), env).catch(() => undefined);
  const name = named ?? (clone && (await readSettingsFile(configPath(clone.root), repoConfig)))?.repo;
  const { items } = await hub.call(workApi.listRepos);
  const [found, other] = items.filter((each) => !name || each.name.toLowerCase() === name.toLowerCase());
  if (found && !other) return found.id;
  if (other) throw new UsageError(`Pass --repo one of: ${items.map((each) => each.name).join(", ")}.`);
  throw new Error(
    `The hub has no repository${name ? ` ${name}` : ""}. In its clone, run:\n  ${commandHint("worker init", env)}`,
  );
}

export async function everyChange(hub: HubClient, repoId: string, state?: Change["state"]): Promise<Change[]> {
  const changes: Change[] = [];
  let before: string | null | undefined;
  while (before !== null) {
    const page = await hub.call(workApi.listChanges, { params: { id: repoId }, query: { state, before, limit: 200 } });
    changes.push(...page.items);
    before = page.next;
  }
  return changes;
}
