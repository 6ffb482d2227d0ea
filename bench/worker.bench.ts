import { api } from "../src/client/index.ts";
import { actor } from "../test/harness/hub.ts";
import { createMachine } from "../test/harness/machine.ts";
import { workshop } from "../test/worker/workshop.ts";
import { elapsedMs, type Figure, median, percentile } from "./figures.ts";

const CLICKS = 40;

/** Hub, worker and clicker are three processes. A click is claimed when the clicker's own stream says so. */
export async function measure(): Promise<Figure[]> {
  const server = createMachine();
  const { url } = (await server.serve(["hub", "--port", "0"])).ready;
  const token = (await server.canon(["hub", "token", "owner"])).stdout;
  const owner = await actor(url, token);
  const events = await owner.listen();
  const shop = await workshop();
  const env = { CANON_HUB_URL: url, CANON_API_TOKEN: token, PATH: `${shop.github.bin}:${server.env.PATH}` };
  const { repoId } = (await shop.machine({ env }).start("--no-sandbox")).ready;

  const claims: number[] = [];
  const requests: number[] = [];
  for (let click = 0; click < CLICKS; click++) {
    const body = { kind: "fix", title: `Change ${click}` } as const;
    const { id } = await owner.call(api.createChange, { params: { id: repoId }, body });
    const about = (test: (task: { state: string; endedAt: string }) => unknown): Promise<{ id: string }> =>
      events.next("task.updated", (task) => task.changeId === id && test(task));
    requests.push(await elapsedMs(() => owner.call(api.me)));
    const claimed = about(({ state }) => state === "running");
    claims.push(await elapsedMs(() => Promise.all([owner.call(api.runChange, { params: { id } }), claimed])));
    await owner.call(api.cancelTask, { params: await claimed });
    await about(({ endedAt }) => endedAt);
  }
  const [claim, bare] = [median(claims), median(requests)];
  return [
    {
      what: "click to claim, 95th percentile",
      value: percentile(claims, 0.95),
      unit: " ms",
      atMost: 250,
      beside: `median ${claim.toFixed(1)} ms over ${CLICKS} clicks, ${(claim / bare).toFixed(1)}× a bare request's ${bare.toFixed(1)} ms`,
    },
  ];
}
