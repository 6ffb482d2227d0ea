import { expect, test } from "vitest";
import { namedBy } from "./denied-reads.ts";

test.each([
  ["Read(./.env)", "/home/o/app/.env", true],
  ["Read(.env)", "/home/o/app/deep/.ENV", true],
  ["Read(./.env)", "/home/o/app/.env.example", false],
  ["Read(./secrets/**)", "/home/o/app/secrets/a/b", true],
  ["Read(secrets)", "/home/o/app/secrets/a", true],
  ["Read(**/*.pem)", "/home/o/app/a/key.pem", true],
  ["Read(/config/*.json)", "/home/o/app/config/a.json", true],
  ["Read(/config/*.json)", "/home/o/app/src/config/a.json", false],
  ["Read(~/app/notes.md)", "/home/o/app/notes.md", true],
  ["Read(//home/o/**)", "/home/o/app/a", true],
  ["Read", "/home/o/app/a", true],
  ["Edit(./a)", "/home/o/app/a", false],
])("%s names %s: %s", (rule, path, named) => {
  expect(namedBy([rule], ["/home/o/app"], { home: "/home/o", settings: "/home/o/.claude" })(path)).toBe(named);
});
