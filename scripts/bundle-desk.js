// Builds canary.mcpb, the desk as a Claude Desktop extension: node scripts/bundle-desk.js [OUTPUT]
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import { programOptions } from "./bundle-programs.js";
import { root } from "./stamps.js";

const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"];
const DRIVER = "better-sqlite3";

const canon = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const output = resolve(process.argv[2] ?? join(root, "canary.mcpb"));
const scratch = mkdtempSync(join(tmpdir(), "canary-bundle-"));
const bundle = join(scratch, "bundle");
const server = join(bundle, "server");

try {
  await buildServer();
  await addDriver();
  writeFileSync(join(bundle, "manifest.json"), JSON.stringify(manifest(), null, 2));
  await execa({ preferLocal: true, localDir: root })`mcpb pack ${bundle} ${output}`;
  console.log(output);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

/** Laid out as the package is, so that the server finds its version and starts its daemon in the same way. */
async function buildServer() {
  await build({
    ...programOptions(),
    entryPoints: { canon: "src/cli/commands/desk/standalone.ts" },
    outdir: join(server, "bin"),
    define: { ...programOptions().define, BUNDLED_PLATFORMS: JSON.stringify(PLATFORMS) },
  });
  const { name, version, type } = canon;
  writeFileSync(
    join(server, "package.json"),
    JSON.stringify({ name, version, type, exports: { "./package.json": "./package.json" } }),
  );
  cpSync(join(root, "LICENSE"), join(bundle, "LICENSE"));
}

/** The driver's package has a binary for every platform. npm leaves it out under Node 20, so there it is fetched. */
async function addDriver() {
  let source = join(root, "node_modules", DRIVER);
  if (!existsSync(source)) {
    const run = execa({ cwd: scratch });
    const { stdout } = await run`npm pack --prefer-offline --silent ${DRIVER}@${canon.optionalDependencies[DRIVER]}`;
    await run`tar -xzf ${stdout.trim()}`;
    source = join(scratch, "package");
  }
  const target = join(server, "node_modules", DRIVER);
  mkdirSync(target, { recursive: true });
  for (const part of ["package.json", "LICENSE", "lib", ...PLATFORMS.map((platform) => `prebuilds/${platform}.node`)]) {
    cpSync(join(source, part), join(target, part), { recursive: true });
  }
}

function manifest() {
  return {
    manifest_version: "0.3",
    name: "canary",
    display_name: "Canary",
    version: canon.version,
    description: "Read-only Interactive Brokers tools: account, risk, market regime and calendars",
    author: { name: "Canon" },
    license: canon.license,
    server: {
      type: "node",
      entry_point: "server/bin/canon.js",
      // biome-ignore lint/suspicious/noTemplateCurlyInString: the host fills it in
      mcp_config: { command: "node", args: ["${__dirname}/server/bin/canon.js", "desk", "mcp"] },
    },
    tools_generated: true,
    compatibility: { platforms: ["darwin", "linux"], runtimes: { node: ">=22.14.0" } },
  };
}
