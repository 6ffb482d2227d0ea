import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { branchName, sliceBranch } from "../../protocol/work-values.ts";
import { branchFor, stateFrom } from "./rules.ts";

const id = "change_00112233445566778899aabb";

test.each([
  ["Fix Zoë’s café menu", "fix/fix-zoes-cafe-menu-99aabb"],
  ["--force; rm -rf $(pwd) `id` ../..", "fix/force-rm-rf-pwd-id-99aabb"],
  ["🎉", "fix/change-99aabb"],
  ["HEAD.lock", "fix/head-lock-99aabb"],
  ["word ".repeat(50), `fix/${"word-".repeat(9)}99aabb`],
])("the title %j gives a branch that git accepts", (title, branch) => {
  expect(branchFor({ id, kind: "fix", title })).toBe(branch);
  expect(spawnSync("git", ["check-ref-format", "--branch", branch]).status).toBe(0);
});

test("any title gives every slice a branch that a worker accepts", () => {
  const title = fc.oneof(fc.string({ unit: "binary", maxLength: 256 }), fc.string({ maxLength: 256, size: "max" }));
  const valid = (text, position) =>
    branchName.safeParse(sliceBranch(branchFor({ id, kind: "improve", title: text }), position)).success;
  fc.assert(fc.property(title, fc.integer({ min: 1, max: 6 }), valid), { seed: 1 });
});

test("a change closes only when every slice has merged, and is open while any is missing or was closed", () => {
  const states = fc.array(fc.constantFrom(null, "open", "merged", "closed"), { minLength: 1, maxLength: 6 });
  const holds = (each) => {
    const state = stateFrom(each.map((state) => ({ pullRequest: state && { state } })));
    expect(state === "closed").toBe(each.every((state) => state === "merged"));
    expect(state === "open").toBe(each.includes(null) || each.includes("closed"));
  };
  fc.assert(fc.property(states, holds), { seed: 1 });
  expect(stateFrom([])).toBe("open");
});
