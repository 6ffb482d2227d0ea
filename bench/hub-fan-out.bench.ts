import { elapsedMs, type Figure, median } from "./figures.ts";
import { poster, subscribers } from "./hub/raw-client.ts";
import { bareServer, crowdedHub } from "./hub/servers.ts";

const SUBSCRIBERS = 1_000;
const WARM_UP = 30;
const ROUNDS = 150;

/** From sending a post until the last subscriber has it. The hub's time includes the commit. The two take turns. */
export async function measure(): Promise<Figure[]> {
  const hub = await crowdedHub(SUBSCRIBERS);
  const rounds = [];
  for (const { port } of [hub, await bareServer()]) {
    let [missing, allHaveIt] = [0, () => {}];
    await subscribers(port, hub.tokens, () => --missing === 0 && allHaveIt());
    const post = poster(port, hub.tokens[0], hub.roomId);
    rounds.push(() => {
      missing = SUBSCRIBERS;
      return elapsedMs(() => Promise.all([new Promise((resolve) => (allHaveIt = resolve)), post()]));
    });
  }
  const times = [[], []];
  for (let n = 0; n < WARM_UP + ROUNDS; n++) for (const side of [0, 1]) times[side].push(await rounds[side]());
  const [ours, bare] = times.map((each) => median(each.slice(WARM_UP)));
  const beside = `hub ${ours.toFixed(1)} ms, bare node:http ${bare.toFixed(1)} ms; medians of ${ROUNDS}`;
  return [{ what: "One message to 1,000 subscribers", value: ours / bare, unit: "×", atMost: 2, beside }];
}
