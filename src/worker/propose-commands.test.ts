import { expect, test } from "vitest";
import { writeFiles } from "../../test/harness/project.ts";
import { scratchDirectory } from "../../test/harness/scratch.ts";
import { repoName } from "../protocol/work-values.ts";
import { proposeCommands } from "./propose-commands.ts";

test.each([
  [{}, undefined, {}],
  [{ "package.json": { scripts: { test: 'echo "Error: no test specified" && exit 1' } } }, undefined, {}],
  [
    { "package.json": '\uFEFF{"scripts": {"type-check": "tsc", "lint": "x", "test": "y"}}\r\n', "pnpm-lock.yaml": "" },
    "pnpm install --frozen-lockfile",
    { typecheck: "pnpm run type-check", lint: "pnpm run lint", test: "pnpm run test" },
  ],
  [
    { "pyproject.toml": 'dev = ["ruff", "pytest"]', "uv.lock": "", Makefile: "typecheck:\r\n\tx\r\ntest:\r\n" },
    "uv sync --frozen",
    { typecheck: "make typecheck", lint: "uv run ruff check .", test: "uv run pytest" },
  ],
  [{ "go.mod": "" }, "go mod download", { typecheck: "go build ./...", lint: "go vet ./...", test: "go test ./..." }],
  [{ Makefile: "lint := no\ntest: build\n" }, undefined, { test: "make test" }],
])("%j", async (files, setup, checks) => {
  const proposal = await proposeCommands(writeFiles(scratchDirectory(), files));
  expect([proposal.setup, proposal.checks]).toEqual([setup, checks]);
});

test("a repository is named the same however its address is typed", () => {
  const typed = [
    " acme/shop.js ",
    "git@github.com:acme/shop.js.git",
    "https://u:p@github.com/acme/shop.js/",
    "github.com/acme/shop.js",
  ];
  expect(new Set(typed.map((each) => repoName.parse(each)))).toEqual(new Set(["acme/shop.js"]));
  expect(["shop", "-x/y", "a/..", "a/b/c", "a/b?c"].filter((each) => repoName.safeParse(each).success)).toEqual([]);
});
