// Installs and builds whatever is missing or out of date. It runs before anything is installed, so it imports only Node.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = join(dirname(fileURLToPath(import.meta.url)), "..");
const underPrepare = process.argv.includes("--prepare");

function fail(message) {
  console.error(`\n${message}`);
  process.exit(1);
}

function fingerprint(paths, extra = "") {
  const hash = createHash("sha256").update(extra);
  for (const path of paths) {
    const full = join(root, path);
    const files = statSync(full).isDirectory() ? readdirSync(full, { recursive: true }).sort() : [""];
    for (const file of files.filter((name) => statSync(join(full, name)).isFile())) {
      hash.update(file).update(readFileSync(join(full, file)));
    }
  }
  return hash.digest("hex");
}

function unlessDone(stampPath, wanted, step) {
  const stamp = join(root, stampPath);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  step();
  writeFileSync(stamp, wanted);
}

/** Output goes to stderr, which leaves stdout to `canon up --json` and `npm pack`. */
function succeeds(command, ...args) {
  const env = { ...process.env, npm_config_global: "false", npm_config_dry_run: "false" };
  return spawnSync(command, args, { cwd: root, env, stdio: ["ignore", 2, 2] }).status === 0;
}

function install() {
  console.error("Installing dependencies (about 700 MB the first time)…");
  const flags = ["--no-save", "--ignore-scripts", "--include=dev", "--include=optional", "--no-audit"];
  if (!succeeds("npm", "install", "--prefix", root, ...flags)) {
    fail("The install failed. Check that npm can reach its registry, then run this again.");
  }
}

/** Node 22 and later use a driver that ships its binaries. Node 20 downloads or compiles one. */
function ensureSqliteDriver() {
  if (Number(process.versions.napi) >= 10) return;
  const probe = 'new (require("better-sqlite3-v12"))(":memory:")';
  if (spawnSync(process.execPath, ["-e", probe], { cwd: root }).status === 0) return;
  console.error("Preparing the SQLite driver for Node 20. If it has to be compiled, this takes about two minutes…");
  process.env.JOBS ??= "max";
  if (!succeeds("npm", "rebuild", "better-sqlite3-v12")) {
    fail("The SQLite driver did not build. Install python3, make and a C++ compiler, or use Node 22 or later.");
  }
}

function build() {
  console.error("Building Canon…");
  if (!succeeds(process.execPath, "scripts/build.js")) fail("The build failed. The cause is above.");
}

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) fail(`Canon needs Node 20.19 or later. This is ${process.version}.`);

// npm passes -g on to the install that prepares a git dependency, which then overwrites the one in progress.
if (underPrepare && process.env.npm_config_global === "true" && /[/]git-clone[^/]*$/.test(root)) {
  fail('npm cannot build a git URL with -g. Pack it first: npm install -g "$(npm pack --silent GIT_URL)"');
}

const platform = `${process.platform}-${process.arch}-${process.versions.modules}`;
unlessDone("node_modules/.canon-installed", fingerprint(["package-lock.json"], platform), install);
if (!underPrepare) ensureSqliteDriver();
unlessDone("dist/.canon-built", fingerprint(["src", "scripts", "package.json", "package-lock.json"]), build);
