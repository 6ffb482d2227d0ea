import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { z } from "zod";
import { listen } from "../../http/listen.ts";
import { shellQuote } from "../../local/command-hint.ts";
import { distPath } from "../../local/package.ts";
import { githubApi } from "./api.ts";
import { inMemoryGh } from "./command.ts";
import { githubPages } from "./pages.ts";
import type { Repository } from "./repository.ts";

export interface GitHubOptions {
  /** Where the pages are. By default any free port. */
  port?: number;
  /** Sees each API request's path and body first, and holds it for as long as it takes. */
  before?(request: string): unknown;
  /** Runs after each request, to the API or a page, and holds its answer likewise. */
  after?(request: string): unknown;
}

export interface GitHubStandIn {
  url: string;
  /** Points the real `gh` here, and at nothing else. */
  env: Record<string, string>;
  /** A folder with a `gh` of the stand-in's own, to put first on the PATH. */
  bin: string;
  /** The same, for a worker in this process. */
  gh: ReturnType<typeof inMemoryGh>;
  close(): Promise<void>;
}

const commandLine = z.object({ args: z.array(z.string()), input: z.string() });

/** GitHub's API on a Unix socket, and its pull request pages on loopback. */
export async function startGitHub(repository: Repository, options: GitHubOptions = {}): Promise<GitHubStandIn> {
  const { port = 0, before, after } = options;
  const pageApp = githubPages(repository);
  const pages = await listen(
    async (request) => {
      const response = await pageApp.fetch(request);
      await after?.(request.url);
      return response;
    },
    { port, address: "127.0.0.1", what: "GitHub stand-in" },
  );
  const site = { repository, url: pages.url };
  const api = githubApi(site);
  const gh = inMemoryGh(site);

  async function answer(request: Request): Promise<Response> {
    if (!request.url.endsWith("/as-gh")) return api.fetch(request);
    const { args, input } = commandLine.parse(await request.json());
    return gh(args, input).then(
      (output) => new Response(output),
      (error: Error) => new Response(error.message, { status: 400 }),
    );
  }

  const folder = await mkdtemp(join(tmpdir(), "gh-"));
  const socket = join(folder, "socket");
  const server = createServer(
    getRequestListener(async (request) => {
      const seen = `${request.url} ${await request.clone().text()}`;
      await before?.(seen);
      const response = await answer(request);
      await after?.(seen);
      return response;
    }),
  );
  await once(server.listen(socket), "listening");
  await writeFile(join(folder, "config.yml"), `version: "1"\nhttp_unix_socket: ${JSON.stringify(socket)}\n`);
  const bin = join(folder, "bin");
  const command = [process.execPath, distPath("stand-in-gh.js"), socket].map(shellQuote).join(" ");
  await mkdir(bin);
  await writeFile(join(bin, "gh"), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  return {
    url: pages.url,
    env: { GH_CONFIG_DIR: folder, GH_TOKEN: "token-for-the-github-stand-in" },
    bin,
    gh,
    async close() {
      server.close().closeAllConnections();
      await pages.close();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
