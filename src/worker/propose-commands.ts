import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { readSettingsFile } from "../local/json-file.ts";
import { REQUIRED_CHECKS } from "./config.ts";

type CheckName = (typeof REQUIRED_CHECKS)[number];

export interface Proposal {
  setup?: string;
  checks: Partial<Record<CheckName, string>>;
  /** Where setup downloads from. */
  allowHosts: string[];
}

interface Project {
  root: string;
  has(name: string): boolean;
  read(name: string): Promise<string>;
}

const NAMES: Record<CheckName, string[]> = {
  typecheck: ["typecheck", "type-check", "check-types", "check:types", "types", "tsc"],
  lint: ["lint", "lint:check", "check"],
  test: ["test:ci", "test", "test:unit", "tests"],
};

const NODE_INSTALLERS = [
  { lockfile: "pnpm-lock.yaml", tool: "pnpm", setup: "pnpm install --frozen-lockfile" },
  { lockfile: ".yarnrc.yml", tool: "yarn", setup: "yarn install --immutable" },
  { lockfile: "yarn.lock", tool: "yarn", setup: "yarn install --frozen-lockfile" },
  { lockfile: "bun.lock", tool: "bun", setup: "bun install --frozen-lockfile" },
  { lockfile: "bun.lockb", tool: "bun", setup: "bun install --frozen-lockfile" },
  { lockfile: "package-lock.json", tool: "npm", setup: "npm ci" },
];

const table = z.record(z.string(), z.string()).default({});
const manifest = z.object({ scripts: table, dependencies: table, devDependencies: table });

/** Reads the repository's manifests, and runs nothing. A Makefile fills in the checks that they leave out. */
export async function proposeCommands(root: string): Promise<Proposal> {
  const project: Project = {
    root,
    has: (name) => existsSync(join(root, name)),
    read: async (name) => new TextDecoder().decode(await readFile(join(root, name)).catch(() => undefined)),
  };
  const found = (await node(project)) ?? (await python(project)) ?? compiled(project) ?? { checks: {}, allowHosts: [] };
  const makefile = await project.read("Makefile");
  const targets = named((name) => new RegExp(`^${name}\\s*:(?!=)`, "m").test(makefile), "make");
  return { ...found, checks: { ...targets, ...found.checks } };
}

function named(exists: (name: string) => boolean, runner: string): Proposal["checks"] {
  return Object.fromEntries(
    REQUIRED_CHECKS.flatMap((check) => {
      const name = NAMES[check].find(exists);
      return name ? [[check, `${runner} ${name}`]] : [];
    }),
  );
}

async function node({ root, has }: Project): Promise<Proposal | undefined> {
  const found = await readSettingsFile(join(root, "package.json"), manifest);
  if (!found) return undefined;
  const needs = { ...found.dependencies, ...found.devDependencies };
  const install = Object.keys(needs).length > 0 ? "npm install --no-package-lock" : undefined;
  const { tool, setup } = NODE_INSTALLERS.find(({ lockfile }) => has(lockfile)) ?? { tool: "npm", setup: install };
  // What `npm init` writes is not a test.
  const checks = named(
    (name) => !(found.scripts[name] ?? "no test specified").includes("no test specified"),
    `${tool} run`,
  );
  if (has("tsconfig.json") && needs.typescript) checks.typecheck ??= "npx --no-install tsc --noEmit";
  const registries = ["registry.npmjs.org", ...(tool === "yarn" ? ["registry.yarnpkg.com"] : [])];
  return { setup, checks, allowHosts: setup ? registries : [] };
}

async function python({ has, read }: Project): Promise<Proposal | undefined> {
  if (!has("pyproject.toml") && !has("requirements.txt")) return undefined;
  const text = `${await read("pyproject.toml")}\n${await read("requirements.txt")}`;
  const wanted = has("requirements.txt") ? "-r requirements.txt" : "-e .";
  const [setup, runner] = has("uv.lock")
    ? ["uv sync --frozen", "uv run "]
    : [`python3 -m venv .venv && .venv/bin/pip install ${wanted}`, ".venv/bin/"];
  const using = (check: CheckName, ...commands: string[]): Proposal["checks"] => {
    const command = commands.find((each) => new RegExp(`\\b${each.split(" ")[0]}\\b`).test(text));
    return command ? { [check]: runner + command } : {};
  };
  const checks = {
    ...using("typecheck", "mypy .", "pyright"),
    ...using("lint", "ruff check .", "flake8"),
    ...using("test", "pytest"),
  };
  return { setup, checks, allowHosts: ["pypi.org", "files.pythonhosted.org"] };
}

function compiled({ has }: Project): Proposal | undefined {
  if (has("Cargo.toml")) {
    const checks = { typecheck: "cargo check", lint: "cargo clippy -- -D warnings", test: "cargo test" };
    return { setup: "cargo fetch", checks, allowHosts: ["index.crates.io", "static.crates.io"] };
  }
  if (!has("go.mod")) return undefined;
  const checks = { typecheck: "go build ./...", lint: "go vet ./...", test: "go test ./..." };
  return {
    setup: "go mod download",
    checks,
    allowHosts: ["proxy.golang.org", "sum.golang.org", "storage.googleapis.com"],
  };
}
