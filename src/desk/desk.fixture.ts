import { pino } from "pino";
import { cleanUp } from "../../test/harness/clean-up.ts";
import { scratchDirectory } from "../../test/harness/scratch.ts";
import { writeJsonFile } from "../local/json-file.ts";
import { startGateway } from "../sim/desk/gateway.ts";
import { simulatedWeb } from "../sim/desk/web.ts";
import { createWorld } from "../sim/desk/world.ts";
import { NOW } from "./analysis/book.fixture.ts";
import { DeskClient } from "./daemon/client.ts";
import { openDaemon } from "./daemon/daemon.ts";

export const FLEX = { flex_token: "secret0token", flex_query: "987654" };
const QUICK = { messagesPerSecond: 10_000, firstRetryMs: 10, flexPollMs: 0, flexChunkMs: 0 };
/** Nothing happens unasked, and a busy machine is not taken for a silent gateway. */
const PATIENT = Object.fromEntries(
  ["upkeepMs", "heartbeatMs", "handshakeMs", "requestMs", "historyMs", "settleMs"].map((name) => [name, 600_000]),
);

/**
 * A daemon in this process, on a clock that the test moves, with the simulator for its gateway and its web.
 * `web` sees each address first, and may answer it. With `web: null` there is no web.
 */
export async function testDesk({
  config = {},
  pace = {},
  gateway: gatewayOptions = {},
  arrange = () => {},
  web = () => {},
  world = createWorld(NOW),
} = {}) {
  const requests = [];
  const fetched = [];
  const client = new DeskClient({ CANON_HOME: scratchDirectory(), CANARY_OFFLINE: "1" });
  const listen = (port) =>
    startGateway({ world, port, onRequest: (fields) => requests.push(fields), ...gatewayOptions });
  let now = NOW;
  const fetch = async (url, init) => {
    fetched.push(url);
    return (await web(url, init)) ?? simulatedWeb(world)(url);
  };
  const t = {
    world,
    requests,
    fetched,
    client,
    gateway: await listen(0),
    call: (method, input = {}) => client.call(method, input),
    advance: (minutes) => {
      now = new Date(now.getTime() + minutes * 60_000);
    },
    async startGateway() {
      t.gateway = await listen(t.gateway.port);
    },
    async restart() {
      await t.daemon?.close();
      t.daemon = await openDaemon({
        paths: client.paths,
        env: client.env,
        log: pino({ level: "silent" }),
        fetch: web && fetch,
        pace: { ...QUICK, ...PATIENT, ...pace },
        now: () => now,
        beforeListening: async (desk, upkeep) => void Object.assign(t, { desk, upkeep }),
      });
    },
  };
  cleanUp(() => t.gateway.close());
  await arrange(t);
  await writeJsonFile(client.paths.config, { version: 1, gateway: `127.0.0.1:${t.gateway.port}`, ...config });
  await t.restart();
  cleanUp(() => t.daemon.close());
  return t;
}
