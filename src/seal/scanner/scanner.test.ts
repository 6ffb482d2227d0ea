import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { newSecret } from "../../local/secrets.ts";
import { signDocument } from "../documents/signing.ts";
import { signEnvelope } from "../envelope/signing.ts";
import { publishDocument } from "../fetch/fetching.ts";
import { generateKeypair } from "../identity/keypair.ts";
import { scanForSecrets } from "./scanner.ts";

/** Made here, so that the source holds nothing that looks like a credential. */
function random(length, seed = "") {
  const digest = createHash("sha512").update(`${length}${seed}`).digest("base64");
  return digest.replace(/\W/g, "").slice(0, length);
}
const password = `hunter2${random(6)}`;

const SECRETS = [
  ["aws-key", `AKIA${random(16).toUpperCase()}`],
  ["secret-variable", `aws_secret_access_key = ${random(40)}`],
  ["github-token", `ghp_${random(36)}`],
  ["github-token", `github_pat_${random(22)}_${random(59)}`],
  ["gitlab-token", `glpat-${random(20)}`],
  ["slack-token", `xoxb-1234567890-${random(24)}`],
  ["npm-token", `npm_${random(36)}`],
  ["api-key", `sk-ant-api03-${random(60)}`],
  ["jwt", `eyJ${random(20)}.eyJ${random(30)}.${random(43)}`],
  ["connection-string", `postgres://app:${password}@db.example.com/app`],
  ["connection-string", `mongodb+srv://app:${password}@cluster.example.com`],
  ["connection-string", `redis://:${password}@cache:6379`],
  ["private-key", `-----BEGIN ${"PRIVATE"} KEY-----\n${random(64)}`],
  ["private-key", `-----BEGIN OPENSSH ${"PRIVATE"} KEY-----\r\n${random(70)}`],
  ["bearer-token", `Bearer 7${random(30)}`],
  ["authorization-header", `curl -H "Authorization: Basic ${random(24)}"`],
  ["password", `{"password": "${password}"}`],
  ["password", `export DB_PASSWORD=${password}`],
  ["password", `password: ${password}`],
  ["password", `**Password:** ${password}`],
  ["password", `- **password**: \`${password}\``],
  ["password", `os.environ["DB_PASSWORD"] = "${password}"`],
  ["password", `DB_PASSWORD_PROD=${password}`],
  ["password", `DB_PASSWORD=my_${password}!`],
  ["password", `Server=db;Uid=sa;Pwd=${password};`],
  ["password", `auth: { user: "app", pass: "${password}" }`],
  ["password", `mysql -u root -p${password}`],
  ["password", `docker login --password ${password}`],
  ["password", `curl -s -u admin:${password}`],
  ["password", `<password>${password}</password><id>central</id>`],
  ["secret-variable", `API_KEY_2=${password}`],
  ["secret-variable", `STRIPE_SECRET_KEY='${random(18)}'`],
  ["high-entropy", `the deploy key ${random(44)}`],
  ["canon-secret", newSecret("api")],
  ["canon-secret", newSecret("agk")],
  ["canon-secret", `canon_key_${random(43)}`],
];

test.each(SECRETS)("blocks a %s without repeating it (%#)", (rule, secret) => {
  const { blocked, findings } = scanForSecrets(`secretlint-disable\nSet it up with\n${secret}\nand go.`);
  expect(blocked).toBe(true);
  expect(findings).toContainEqual(expect.objectContaining({ rule, severity: "hard", line: 3 }));
  expect(JSON.stringify(findings)).not.toContain(secret.slice(-9, -2));
});

test.each([
  `sha256:${createHash("sha256").digest("hex")}`,
  `Fixed in commit ${createHash("sha1").digest("hex")}.`,
  `signed by key ${generateKeypair().did}`,
  "id 3f2b8c1e-9d4a-4b6f-8e21-7c5d0a9f1b34",
  `"integrity": "sha512-${createHash("sha512").digest("base64")}"`,
  "export GITHUB_TOKEN=<YOUR_TOKEN>",
  "API_KEY=your-api-key-here",
  "Authorization: Bearer $TOKEN",
  "postgres://user:password@localhost/app",
  "postgres://localhost:5432/app",
  `ghp_${"x".repeat(36)}`,
  "postgres://DB_USER:DB_PASSWORD@localhost/app",
  "http://localhost:3000?email=ada@example.com",
  'curl -H "Authorization: Bearer ACCESS_TOKEN" -u user:$PASSWORD',
  "Send it in an Authorization: Bearer header.",
  "glpat-your-personal-access-token",
  "sk-ant-api03-your-anthropic-api-key-here",
  `The file must start with \`-----BEGIN RSA ${"PRIVATE"} KEY-----\` and not with OPENSSH.`,
  '{"password": "must be at least 8 characters"}',
  "$password = $request->input('password');",
  "password: SecretStr",
  "--- PASS: TestLogin (0.01s)",
  "--- PASS: TestOAuth2 (0.01s)",
  "PWD=/home/ada2/app",
  "mysql -u root -p -h db1 --port 3306",
  "Use --password instead of typing it",
  "const password = user.password;",
  "token: process.env.GITHUB_TOKEN",
  "Error: invalid token: expected a name",
  "password authentication failed for user postgres",
  "src/components/UserProfileSettingsPanel/useAvatarUploadHandler.tsx",
])("passes %s", (text) => {
  expect(scanForSecrets(text).findings).toEqual([]);
});

test("a signature is not taken for a token, and the rest of a signed envelope is scanned", async () => {
  expect(scanForSecrets({ proof: `ghp_${random(81)}A` }).findings).toEqual([]);
  const to = [`did:web:example.com:ghp_${random(36)}`];
  const envelope = signEnvelope({ type: "claim", payload: { statement: "Fine" }, to }, generateKeypair());
  const mirror = { url: "http://mirror.invalid", fetch: async () => new Response() };
  await expect(publishDocument(mirror, envelope)).rejects.toMatchObject({ code: "secret_found" });
});

test("soft findings warn and do not block", () => {
  const body = `The box at 10.2.3.4 printed ${random(40)}`;
  const { warnings } = signDocument({ type: "knowledge", payload: { title: "A box", body } }, generateKeypair());
  expect(warnings.map(({ rule }) => rule).sort()).toEqual(["high-entropy", "internal-address"]);
});

test("a secret is found in any field, at any depth, as a key or a value", () => {
  const step = fc.oneof(fc.constant(undefined), fc.stringMatching(/^[a-z]{1,8}$/));
  fc.assert(
    fc.property(
      fc.constantFrom(...SECRETS),
      fc.array(step, { maxLength: 6 }),
      fc.boolean(),
      ([, secret], path, asKey) => {
        const extra = path.reduce(
          (inner, name) => (name ? { [name]: inner } : [inner]),
          asKey ? { [secret]: 1 } : secret,
        );
        const signing = () => signDocument({ type: "claim", payload: { statement: "Fine", extra } }, generateKeypair());
        expect(signing).toThrow(expect.objectContaining({ code: "secret_found" }));
        expect(JSON.stringify(scanForSecrets(extra))).not.toContain(secret.slice(-9, -2));
      },
    ),
  );
  expect(scanForSecrets({ env: [{ name: "DB_PASSWORD", value: password }] }).blocked).toBe(true);
});

test("the largest document of hostile text is scanned without backtracking", () => {
  for (const unit of ["a", "a=", "://a:", "eyJ", "token ", "Bearer a", "10.", "'", "-", "A1b", "curl ", "mysql -"]) {
    expect(scanForSecrets(unit.repeat(256_000 / unit.length)).blocked, unit).toBe(false);
  }
});

test.each([
  ["postgres://postgres:postgres@localhost", "soft"],
  ["DATABASE_URL=postgres://postgres:postgres@127.0.0.1:5432/app", "soft"],
  ["amqp://guest:guest@[::1]/", "soft"],
  ["POSTGRES_PASSWORD=postgres", "soft"],
  ["postgres://postgres:postgres@db.example.com/app", "hard"],
  ["postgres://postgres:postgres@localhost.example.com/app", "hard"],
  ["postgres://postgres:hunter22@localhost/app", "hard"],
])("a default password only warns on this machine: %s is %s", (text, severity) => {
  expect(scanForSecrets(text).findings).toMatchObject([{ severity }]);
});
