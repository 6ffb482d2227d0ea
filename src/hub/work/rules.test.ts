import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { areOwnBranches, branchName, sliceBranch } from "../../protocol/work-values.ts";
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
  const accepted = (text, count, freshStarts) => {
    const first = branchFor({ id, kind: "improve", title: text }, freshStarts);
    const slices = [1, 2, 3, 4, 5, 6]
      .slice(0, count)
      .map((position) => ({ position, branch: sliceBranch(first, position) }));
    return areOwnBranches(id, slices) && slices.every(({ branch }) => branchName.safeParse(branch).success);
  };
  fc.assert(fc.property(title, fc.integer({ min: 1, max: 6 }), fc.nat(999), accepted), { seed: 1 });
});

test.each([
  [id, ["fix/a-123456"]],
  [id, ["release/a-99aabb"]],
  [id, ["fix/a-99aabb", "fix/b-99aabb-2"]],
  ["change_logins", ["feat/social-logins"]],
])("a worker refuses, for %s, the branches %j", (changeId, branches) => {
  expect(
    areOwnBranches(
      changeId,
      branches.map((branch, index) => ({ position: index + 1, branch })),
    ),
  ).toBe(false);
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
