import fc from "fast-check";
import { expect, test } from "vitest";
import { pullRequestBody, withChecks } from "./pull-request-body.ts";

const slice = { position: 1, title: "@team `x`", pullRequest: null };
const change = { title: "Big", issueNumber: 5, slices: [slice, { ...slice, position: 2 }] };
const verdict = (verdict) => [{ name: "test", verdict }];
const bodyWith = (summary, checks) => pullRequestBody({ change, slice, summary, checks, requestedBy: "Someone" });

test("only the last slice closes the issue, and a title mentions nobody", () => {
  expect(bodyWith("", verdict("passed"))).toMatch(/1\. @\u200Bteam \\`x\\` \(this one\).*Part of #5/s);
});

test("new results replace the old ones and nothing else, whatever the model wrote", () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom("<!-- canon:checks -->", "<!-- /canon:checks -->", "$&", "\r\n"));
  const holds = (pieces) => {
    const summary = pieces.join("");
    expect(withChecks(bodyWith(summary, verdict("passed")), verdict("failed"))).toBe(
      bodyWith(summary, verdict("failed")),
    );
  };
  fc.assert(fc.property(fc.array(piece), holds), { seed: 1 });
});
