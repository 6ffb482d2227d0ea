// Installs and builds whatever is missing or out of date. It runs before anything is installed, so it imports only Node.
import { spawnSync } from "node:child_process";
import { built, installed, root } from "./stamps.js";

const underPrepare = process.argv.includes("--prepare");

function fail(message) {
  console.error(`\n${message}`);
  process.exit(1);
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
  const stale = Object.keys(built).filter((part) => !built[part].isCurrent());
  if (stale.length === 0) return;
  console.error(`Building Canon (${stale.join(", ")})…`);
  if (!succeeds(process.execPath, "scripts/build.js", ...stale)) fail("The build failed. The cause is above.");
}

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) fail(`Canon needs Node 20.19 or later. This is ${process.version}.`);

// npm passes -g on to the install that prepares a git dependency, which then overwrites the one in progress.
if (underPrepare && process.env.npm_config_global === "true" && /[/]git-clone[^/]*$/.test(root)) {
  fail('npm cannot build a git URL with -g. Pack it first: npm install -g "$(npm pack --silent GIT_URL)"');
}

if (!installed.isCurrent()) await installed.renew(install);
if (!underPrepare) ensureSqliteDriver();
if (!process.argv.includes("--no-build")) build();
