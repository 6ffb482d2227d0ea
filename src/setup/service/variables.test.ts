import { expect, test } from "vitest";
import { separateSecrets } from "./variables.ts";

const VERTEX = ["CLOUD_ML_REGION", "GOOGLE_APPLICATION_CREDENTIALS"];
const POSTGRES = ["PGSSLMODE", "PGSSLROOTCERT"];

test.each([
  ["hub", POSTGRES],
  ["host", [...VERTEX, ...POSTGRES]],
  ["worker", [...VERTEX, ...POSTGRES]],
])("the service of a %s keeps %j from the shell", (program, kept) => {
  const env = Object.fromEntries([...VERTEX, ...POSTGRES, "SSH_AUTH_SOCK"].map((name) => [name, "set"]));
  expect([...separateSecrets(program, [], env, []).variables.keys()]).toEqual(kept);
});
