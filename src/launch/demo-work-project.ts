import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { gitAt } from "../core/git.ts";

export const REPO = "corner-shop/storefront";

const CONFIG = {
  version: 1,
  repo: REPO,
  checks: {
    typecheck: "for file in src/*.js; do node --check $file || exit 1; done",
    lint: "! grep -rn 'console.log' src",
    test: "node --test",
  },
  ask: true,
  publish: true,
};

export function testFile(name: string, subject: string, claim: string, assertion: string): string {
  return `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${name} } from "../src/${subject}.js";

test("${claim}", () => {
  ${assertion}
});
`;
}

const FILES = {
  ".canon/config.json": `${JSON.stringify(CONFIG, null, 2)}\n`,
  "README.md": "# Storefront\n\nThe corner shop's search and delivery rules. Prices are in cents.\n",
  "package.json": `${JSON.stringify({ name: "storefront", type: "module" }, null, 2)}\n`,
  "src/search.js": `/** The products whose name holds the query. */
export function search(products, query) {
  return products.filter((product) => product.name.includes(query));
}
`,
  "src/delivery.js": `const FREE_FROM = 5000;
const FEE = 499;

/** What delivery costs for an order of this value. */
export function deliveryFee(cents) {
  return cents > FREE_FROM ? 0 : FEE;
}
`,
  "src/coupons.js": `const PERCENT_OFF = new Map([["WELCOME", 10]]);

/** What a coupon takes off, in percent. */
export function discount(code) {
  return PERCENT_OFF.get(code) ?? 0;
}
`,
  "test/delivery.test.js": testFile(
    "deliveryFee",
    "delivery",
    "a small order pays",
    "assert.equal(deliveryFee(1000), 499);",
  ),
};

/** A bare repository that stands for the one on GitHub, and a clone of it for the worker. */
export async function createStorefront(folder: string): Promise<{ remote: string; clone: string }> {
  const [remote, clone] = [join(folder, "storefront.git"), join(folder, "storefront")];
  for (const [name, content] of Object.entries(FILES)) {
    await mkdir(dirname(join(clone, name)), { recursive: true });
    await writeFile(join(clone, name), content);
  }
  const git = gitAt({ workTree: clone });
  await git(["init", "--quiet", "--initial-branch=main"]);
  const settings = { "user.name": "Canon demo", "user.email": "demo@example.invalid", "commit.gpgSign": "false" };
  for (const [name, value] of Object.entries(settings)) await git(["config", name, value]);
  await git(["add", "--all", "--force"]);
  await git(["commit", "--quiet", "--message=Open the storefront"]);
  await git(["clone", "--quiet", "--bare", clone, remote]);
  await git(["remote", "add", "origin", remote]);
  return { remote, clone };
}
