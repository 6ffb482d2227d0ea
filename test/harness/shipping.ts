import { chmodSync } from "node:fs";
import { join } from "node:path";
import { commitReviewed } from "../../src/agent/host/ship/commit.ts";
import { checkoutOf } from "../../src/agent/host/workspace/checkout.ts";
import { uncommittedChanges } from "../../src/agent/host/workspace/uncommitted.ts";
import { git, writeFiles } from "./project.ts";
import { scratchDirectory } from "./scratch.ts";

export async function repositoryAt(project, directory = project) {
  const checkout = await checkoutOf({ project, directory, home: scratchDirectory(), store: scratchDirectory() });
  return {
    ...checkout,
    env: { PATH: process.env.PATH, HOME: scratchDirectory() },
    signal: new AbortController().signal,
  };
}

/** Looks at the changes, and commits them. */
export async function ship(project, order = {}, directory = project) {
  const repository = await repositoryAt(project, directory);
  const { revision } = await uncommittedChanges(repository);
  return commitReviewed(repository, { revision, message: "Work", push: false, ...order });
}

export function addRemote(project, name) {
  const bare = scratchDirectory();
  git(project, "clone", "-q", "--bare", ".", bare);
  git(project, "remote", "add", "-f", name, bare);
  return bare;
}

export function addHook(project, path, script) {
  chmodSync(join(writeFiles(project, { [path]: `#!/bin/sh\n${script}\n` }), path), 0o755);
}
