// `canon up` with its arguments, restarted when its source changes, behind Vite, which reloads the app in place.
import { join } from "node:path";
import { createInterface } from "node:readline";
import { context } from "esbuild";
import { execa } from "execa";
import { createServer } from "vite";
import { programOptions } from "./bundle-programs.js";
import { built, root } from "./stamps.js";

const APP_PORT = 5173;
const HUB_PORT = 7421;

const vite = await createServer({
  root: join(root, "src/web"),
  clearScreen: false,
  server: {
    host: "127.0.0.1",
    port: APP_PORT,
    strictPort: true,
    proxy: { "^/(api/|\\.well-known/|healthz)": { target: `http://127.0.0.1:${HUB_PORT}` } },
  },
});
await vite.listen();

/** Work in progress, and its migrations, stay away from the real Canon home. */
const env = { CANON_HOME: process.env.CANON_HOME ?? join(root, ".dev-home") };
const flags = [
  "--json",
  "--port",
  `${HUB_PORT}`,
  "--public-url",
  `http://127.0.0.1:${APP_PORT}`,
  ...process.argv.slice(2),
];
let canon;

async function stopCanon() {
  canon?.kill();
  await canon;
}

async function restartCanon({ errors }) {
  if (errors.length > 0) return;
  await stopCanon();
  canon = execa(process.execPath, [join(root, "bin/canon.js"), "up", ...flags], {
    env,
    stdin: "ignore",
    stderr: "inherit",
    buffer: false,
    reject: false,
  });
  createInterface(canon.stdout).once("line", (line) =>
    console.log(`Canon is ready. Sign in: ${JSON.parse(line).signInUrl}`),
  );
}

built.programs.forget();
const programs = await context({
  ...programOptions(),
  plugins: [{ name: "restart", setup: (build) => build.onEnd(restartCanon) }],
});
await programs.watch();

await new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
await programs.dispose();
await Promise.all([stopCanon(), vite.close()]);
