import { rm } from "node:fs/promises";
import { type Daemon, openDaemon } from "../desk/daemon/daemon.ts";
import { demoBookOf } from "../desk/daemon/demo-book.ts";
import type { DeskOptions } from "../desk/daemon/desk.ts";
import { readBook, worldOf } from "../sim/desk/book.ts";
import { startGateway } from "../sim/desk/gateway.ts";
import { simulatedWeb } from "../sim/desk/web.ts";
import { createWorld } from "../sim/desk/world.ts";

/** The real daemon, with the simulator for its gateway and its web. It starts each time from an empty database. */
export async function openDemoDaemon({ paths, log, env }: Pick<DeskOptions, "paths" | "log" | "env">): Promise<Daemon> {
  const own = demoBookOf(env);
  const world = own ? worldOf(await readBook(own.path), new Date()) : createWorld(new Date());
  const gateway = await startGateway({ world });
  const daemon = await openDaemon({
    paths,
    log,
    env: {},
    demoBook: own?.stamp,
    fetch: simulatedWeb(world),
    fixed: {
      gateway: `127.0.0.1:${gateway.port}`,
      account: world.accounts[0],
      // Nothing is known of how somebody's own book came about, so it has no statements.
      ...(own ? { flex_token: undefined } : { flex_token: "simulated", flex_query: "1" }),
    },
    pace: { flexPollMs: 0, flexChunkMs: 0, messagesPerSecond: 1_000 },
    async beforeOpening() {
      for (const suffix of ["", "-wal", "-shm"]) await rm(paths.database + suffix, { force: true });
    },
    async beforeListening(desk, upkeep) {
      if (desk.flexCredentials) await desk.flex.catchUp(desk.flexCredentials);
      await upkeep.collectCloses();
    },
  }).catch(async (error: unknown) => {
    await gateway.close();
    throw error;
  });
  return { ...daemon, close: () => daemon.close().finally(gateway.close) };
}
