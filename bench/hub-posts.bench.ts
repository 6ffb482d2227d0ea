import { api, HubClient } from "../src/client/index.ts";
import { type Figure, median } from "./figures.ts";
import { poster } from "./hub/raw-client.ts";
import { bareServer, crowdedHub } from "./hub/servers.ts";

const CLIENTS = 64;
const WARM_UP = 3;
const ROUNDS = 9;
const ROUND_MS = 1_000;

/** Each client posts again as soon as it is answered. The hub and the baseline take turns, a second at a time. */
export async function measure(): Promise<Figure[]> {
  const hub = await crowdedHub(CLIENTS);
  const sides = [hub, await bareServer()].map(({ port }) => {
    return { posters: hub.tokens.map((token) => poster(port, token, hub.roomId)), answered: 0, rates: [] };
  });
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    for (const side of sides) {
      const [began, before] = [performance.now(), side.answered];
      await Promise.all(
        side.posters.map(async (post) => {
          for (; performance.now() - began < ROUND_MS; side.answered++) await post();
        }),
      );
      if (round >= WARM_UP) side.rates.push(((side.answered - before) * 1000) / (performance.now() - began));
    }
  }
  const client = new HubClient({ url: hub.url, token: hub.tokens[0] });
  const { lastSeq } = await client.call(api.getRoom, { params: { id: hub.roomId } });
  if (lastSeq !== sides[0].answered) throw new Error(`${sides[0].answered} posts were answered and ${lastSeq} stored.`);

  const [ours, bare] = sides.map(({ rates }) => Math.round(median(rates)));
  const beside = `hub ${ours} a second, bare node:http ${bare}; medians of ${ROUNDS} rounds`;
  return [{ what: "Durable posts, 64 clients, SQLite", value: (100 * ours) / bare, unit: "%", atLeast: 8, beside }];
}
