import { api, HubClient } from "../client/index.ts";
import { tokenFor } from "../hub/operator.ts";
import { privateDirectory } from "../local/home.ts";
import { createLog } from "../local/log.ts";
import { SealSession } from "../seal/session/session.ts";
import { Repository } from "../sim/github/repository.ts";
import { startGitHub } from "../sim/github/server.ts";
import { startWorker } from "../worker/start-worker.ts";
import { createStorefront, REPO } from "./demo-work-project.ts";
import { COUPONS, LESSON, WISH_LISTS } from "./demo-work-samples.ts";
import { Teardown } from "./teardown.ts";
import type { Up } from "./up.ts";

const WATCH_MS = 3_000;

/**
 * A real worker on a sample repository, with a stand-in for GitHub and for `gh`. A sample teammate has written two
 * changes and a lesson, which starts out untested.
 */
export function startDemoWork(
  up: Up,
  folder: string,
  env: Record<string, string>,
): Promise<{ close(): Promise<void> }> {
  return Teardown.around(async (teardown) => {
    const { hub, url } = up.server;
    const { remote, clone } = await createStorefront(folder);
    const github = teardown.keep(await startGitHub(new Repository(REPO, remote)));
    const worker = teardown.keep(
      await startWorker({
        directories: [clone],
        log: createLog("worker"),
        timing: { watchMs: WATCH_MS },
        gh: github.gh,
        env: {
          ...env,
          CANON_HOME: hub.options.home,
          CANON_HUB_URL: url,
          CANON_API_TOKEN: await tokenFor(hub, up.owner.handle),
        },
      }),
    );

    const teammate = { url, token: await tokenFor(hub, "teammate") };
    for (const { id } of worker.repos)
      for (const body of [WISH_LISTS, COUPONS])
        await new HubClient(teammate).call(api.createChange, { params: { id }, body });
    const seal = await SealSession.open({ home: privateDirectory(hub.options.home, "teammate"), hub: teammate });
    await seal.publish({ type: "resolution", payload: LESSON }).finally(() => seal.close());
    return teardown;
  });
}
