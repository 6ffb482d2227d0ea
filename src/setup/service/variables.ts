import { UsageError } from "../../local/usage-error.ts";
import type { Program } from "./service.ts";

const OF_ANY =
  /^((CANON|KANON)_\w+|AWS_\w+|PG(PASSWORD|PASSFILE|SSL\w+)|(https?|no)_proxy|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|TZ|LANG)$/;
const OF_AGENTS =
  /^((ANTHROPIC|CLAUDE|CANARY|GH|VERTEX_REGION)_\w+|CLOUD_ML_REGION|GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_PROJECT)|GCLOUD_PROJECT|GITHUB_TOKEN|XDG_CONFIG_HOME)$/;
/** The definition has the first. The rest describe the session that the command was typed in. */
const NOT_KEPT =
  /^(CANON_HOME|CANON_STARTED_BY_\w*|CLAUDE_(PROJECT_DIR|ENV_FILE|PID|PLUGIN_\w+|CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|\w*SESSION\w*)))$/;

/** Flags that can hold a password, and the variable that each stands for. */
const SECRET_FLAGS = new Map([
  ["--database-url", "CANON_DATABASE_URL"],
  ["--blob-url", "CANON_BLOB_URL"],
]);

/** Splits how a program was to be started into flags that anyone may read, and variables for its private file. */
export function separateSecrets(
  program: Program,
  given: string[],
  env: NodeJS.ProcessEnv,
  alsoKeep: string[],
): { flags: string[]; variables: Map<string, string> } {
  const isUsed = (name: string): boolean => OF_ANY.test(name) || (program !== "hub" && OF_AGENTS.test(name));
  const unset = alsoKeep.find((name) => !/^[A-Za-z_]\w*$/.test(name) || env[name] === undefined);
  if (unset)
    throw new UsageError(
      `--env takes the name of a variable that is set in this shell. ${unset.split("=")[0]} is not one.`,
    );
  const names = [...Object.keys(env).filter((name) => env[name] && isUsed(name) && !NOT_KEPT.test(name)), ...alsoKeep];
  const variables = new Map(names.sort().map((name) => [name, env[name] ?? ""]));
  const flags: string[] = [];
  const left = [...given];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    const [flag = "", ...inline] = word.split("=");
    const variable = SECRET_FLAGS.get(flag);
    if (variable) variables.set(variable, inline.length > 0 ? inline.join("=") : (left.shift() ?? ""));
    else flags.push(word);
  }
  return { flags, variables };
}

/** The file with these variables set, in the syntax that systemd and `sh` share. Its other lines stay. */
export function withVariables(file: string, variables: Map<string, string>): string {
  const lines = new Map([...variables].map(([name, value]) => [name, assignment(name, value)]));
  const earlier = file.split(/[\r\n]/).filter((line) => line.trim());
  const nameIn = (line: string): string => /^\s*(?:export\s+)?(\w+)\s*=/.exec(line)?.[1] ?? "";
  const present = new Set(earlier.map(nameIn));
  const added = [...lines].filter(([name]) => !present.has(name)).map(([, line]) => line);
  return [...earlier.map((line) => lines.get(nameIn(line)) ?? line), ...added].map((line) => `${line}\n`).join("");
}

function assignment(name: string, value: string): string {
  if (/[\r\n]/.test(value)) throw new UsageError(`${name} holds a line break, which a service's variable cannot.`);
  return `${name}="${value.replace(/["\\`$]/g, "\\$&")}"`;
}
