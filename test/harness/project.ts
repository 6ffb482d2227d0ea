import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execaSync } from "execa";

export function writeFiles(directory, files) {
  mkdirSync(directory, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return directory;
}

export function git(cwd, ...args) {
  return execaSync("git", args, { cwd, env: { PATH: process.env.PATH, HOME: cwd }, extendEnv: false }).stdout;
}

/** A git repository with these files, committed on `main`. */
export function gitProject(directory, files = { "README.md": "# A project\n" }) {
  git(writeFiles(directory, files), "init", "-q", "-b", "main");
  git(directory, "config", "user.name", "Test");
  git(directory, "config", "user.email", "test@example.invalid");
  git(directory, "add", "-A");
  git(directory, "commit", "-qm", "Start");
  return directory;
}
