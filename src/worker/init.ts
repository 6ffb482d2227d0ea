import { z } from "zod";
import { readSettingsFile, writeJsonFile } from "../local/json-file.ts";
import { UsageError } from "../local/usage-error.ts";
import { workApi } from "../protocol/work.ts";
import { repoName } from "../protocol/work-values.ts";
import { configPath, type RepoConfig, readConfig } from "./config.ts";
import { Clone } from "./git/clone.ts";
import { personsHub } from "./person.ts";
import { proposeCommands } from "./propose-commands.ts";

export interface Initialised {
  repoId: string;
  path: string;
  config: RepoConfig;
}

/** Writes the configuration and adds the repository to the hub. A file that is there keeps all but a name given here. */
export async function initWorker(
  directory: string,
  name: string | undefined,
  env: NodeJS.ProcessEnv,
): Promise<Initialised> {
  const clone = await Clone.containing(directory, env);
  const hub = await personsHub(env);
  const path = configPath(clone.root);
  const written = await readSettingsFile(path, z.record(z.string(), z.unknown()));
  const repo = name ?? written?.repo ?? (await nameOfOrigin(clone));
  if (written?.repo !== repo) {
    const content = written ? { ...written, repo } : { version: 1, repo, ...(await proposeCommands(clone.root)) };
    await writeJsonFile(path, content, 0o644);
  }
  const config = await readConfig(clone.root, env);
  await clone.hideWorktrees();
  const { id } = await hub.call(workApi.addRepo, { body: { name: config.repo } });
  return { repoId: id, path, config };
}

async function nameOfOrigin({ git }: Clone): Promise<string> {
  const url = (await git.ask(["config", "remote.origin.url"])) ?? "";
  const name = /[:@]/.test(url) ? repoName.safeParse(url).data : undefined;
  if (name) return name;
  throw new UsageError("This clone's origin does not name a GitHub repository. Pass --repo OWNER/NAME.");
}
