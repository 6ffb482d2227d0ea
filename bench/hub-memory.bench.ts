import { setTimeout } from "node:timers/promises";
import { type Figure, median } from "./figures.ts";
import { poster, subscriber, subscribers } from "./hub/raw-client.ts";
import { crowdedHub } from "./hub/servers.ts";

const PEOPLE = 1_000;
const STREAMS = 5_000;
const REPLACED_EACH_SECOND = 25;
/** The target speaks of ten. */
const MINUTES = Number(process.env.CANON_BENCH_MINUTES ?? 1);

/** Each second, one message goes to every stream, and some streams close and others open. */
export async function measure(): Promise<Figure[]> {
  const { port, url, tokens, roomId } = await crowdedHub(PEOPLE);
  async function metric(name) {
    const page = await fetch(`${url}/metrics`, { headers: { Authorization: `Bearer ${tokens[0]}` } });
    return Number(new RegExp(`^${name} (.+)`, "m").exec(await page.text())[1]);
  }
  const megabytes = async () => (await metric("process_resident_memory_bytes")) / 1e6;
  const idle = await megabytes();
  const owners = Array.from({ length: STREAMS }, (_, n) => tokens[n % PEOPLE]);
  const sockets = await subscribers(port, owners, () => {});
  const post = poster(port, tokens[0], roomId);
  const samples = [];
  for (const end = Date.now() + MINUTES * 60_000; Date.now() < end; ) {
    const second = setTimeout(1_000);
    await post();
    const newcomers = owners.splice(0, REPLACED_EACH_SECOND);
    owners.push(...newcomers);
    sockets.push(...(await Promise.all(newcomers.map((token) => subscriber(port, token, () => {})))));
    for (const socket of sockets.splice(0, REPLACED_EACH_SECOND)) socket.destroy();
    await second;
    samples.push(await megabytes());
  }
  const open = await metric("canon_streams_open");
  if (open < STREAMS) throw new Error(`Only ${open} streams were still open.`);

  const quarter = (n) => samples.slice((samples.length * n) / 4, (samples.length * (n + 1)) / 4);
  const quarters = [0, 1, 2, 3].map((n) => median(quarter(n)));
  return [
    {
      what: "Peak memory with 5,000 streams",
      value: Math.max(...samples),
      unit: " MB",
      atMost: 400,
      beside: `${idle.toFixed(0)} MB with none`,
    },
    {
      what: `Memory over ${MINUTES} min, last quarter against second`,
      value: quarters[3] / quarters[1],
      unit: "×",
      atMost: 1.1,
      beside: `medians of each quarter: ${quarters.map(Math.round).join(", ")} MB`,
    },
  ];
}
