import { generateKeyPairSync, sign, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { generateKeypair } from "../src/seal/index.ts";
import { queryTerms } from "../src/seal/resolver/terms.ts";
import { actor } from "../test/harness/hub.ts";
import { createMachine } from "../test/harness/machine.ts";
import { note } from "../test/seal/mirrors.ts";
import { elapsedMs, type Figure, median, percentile } from "./figures.ts";
import { type Collection, everyWord, mean, plainFts5, recombined, type Text } from "./seal-cranfield.ts";

const DOCUMENTS = 100_000;
const BATCH = 1000;
const BATCHES_IN_FLIGHT = 2;

type Ask = (
  path: string,
  body?: Buffer,
) => Promise<{ results: { status: number; envelope: { payload: { number: number } } }[] }>;

/** Fills a real hub's mirror over HTTP, then searches it while someone chats. It reads the hub's memory from /proc. */
export async function measureScale(collection: Collection): Promise<Figure[]> {
  const texts = recombined(collection, DOCUMENTS);
  const batches = signedBatches(texts);
  const plain = plainFts5(texts);
  const machine = createMachine();
  const token = (await machine.canon(["hub", "token", "ada"])).stdout;
  const { ready, pid } = await machine.serve(["hub", "--port", "0", "--no-rate-limits"]);
  const headers = { Authorization: `Bearer ${token}` };
  const ask: Ask = async (path, body) =>
    (await fetch(`${ready.url}/seal${path}`, { method: body ? "POST" : "GET", headers, body })).json();
  const resolve = async (query: string): Promise<number[]> =>
    (await ask(`/resolve?q=${encodeURIComponent(query)}`)).results.map(({ envelope }) => envelope.payload.number);
  const person = await actor(ready.url, token);
  const room = await person.createRoom([], "Benchmark");

  /** The 95th percentile of posting a message, for as long as the work lasts. */
  async function chatDuring(work: Promise<unknown>): Promise<number> {
    let working = true;
    const done = work.finally(() => (working = false));
    const samples: number[] = [];
    while (working) samples.push((await Promise.all([elapsedMs(() => person.say(room, "Hello")), sleep(50)]))[0]);
    await done;
    return percentile(samples, 0.95);
  }

  const idleChat = await chatDuring(sleep(5000));
  const rates = [verificationsPerSecond()];
  const cpuBefore = processorMs(pid);
  const ingesting = elapsedMs(() => ingest(ask, batches));
  const ingestChat = await chatDuring(ingesting);
  const indexLagMs = await elapsedMs(() => resolve("warm"));
  const microsecondsEach = Math.round(((processorMs(pid) - cpuBefore) * 1000) / DOCUMENTS);
  rates.push(verificationsPerSecond());
  const ingestRate = (DOCUMENTS / (await ingesting)) * 1000;

  const queries = collection.queries.map(({ text }) => text);
  const [ours, theirs, agreement]: number[][] = [[], [], []];
  for (const query of queries) {
    let found: number[] = [];
    ours.push(await elapsedMs(async () => (found = await resolve(query))));
    theirs.push(await elapsedMs(() => plain(everyWord(query))));
    agreement.push(plain(queryTerms(query), 3).filter((number) => found.includes(number)).length / 10);
  }
  const searchChat = await chatDuring(
    queries.reduce<Promise<unknown>>((done, query) => done.then(() => resolve(query)), sleep(0)),
  );
  const peakMb = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;

  const [ourP95, theirP95] = [percentile(ours, 0.95), percentile(theirs, 0.95)];
  const ms = (value: number): string => `${value.toFixed(1)} ms`;
  return [
    {
      what: "resolve p95 at 100,000 documents, over HTTP, to a plain FTS5 OR query's",
      value: ourP95 / theirP95,
      unit: "×",
      atMost: 0.333,
      beside: `p50 and p95: ${ms(median(ours))} and ${ms(ourP95)}, against ${ms(median(theirs))} and ${ms(theirP95)}`,
    },
    {
      what: "of the top ten of an exhaustive BM25 search, found",
      value: mean(agreement) * 100,
      unit: "%",
      atLeast: 90,
    },
    { what: "the hub's peak memory, through ingest and search", value: peakMb, unit: " MB", atMost: 400 },
    {
      what: "chat p95 during back-to-back searches, to when idle",
      value: searchChat / idleChat,
      unit: "×",
      atMost: 2,
      beside: `${ms(searchChat)} against ${ms(idleChat)}; during the ingest, ${ms(ingestChat)}`,
    },
    {
      what: "durable batch ingest over HTTP, to one core's verify rate",
      value: (ingestRate / mean(rates)) * 100,
      unit: "%",
      atLeast: 40,
      beside: `${Math.round(ingestRate)}/s against ${Math.round(mean(rates))}/s; ${microsecondsEach} µs of processor time each, with indexing, which ended ${ms(indexLagMs)} later`,
    },
  ];
}

function signedBatches(texts: Text[]): Buffer[] {
  const keys = Array.from({ length: 100 }, generateKeypair);
  return Array.from({ length: texts.length / BATCH }, (_, batch) => {
    const documents = texts.slice(batch * BATCH, (batch + 1) * BATCH).map(({ title, body }, at) => {
      return note(keys[at % keys.length], title, body, { number: batch * BATCH + at });
    });
    return Buffer.from(JSON.stringify({ documents }));
  });
}

async function ingest(ask: Ask, batches: Buffer[]): Promise<void> {
  const waiting = batches.values();
  async function send(): Promise<void> {
    for (const batch of waiting) {
      const { results } = await ask("/documents/batch", batch);
      if (results.some(({ status }) => status !== 201)) throw new Error("The mirror refused a document.");
    }
  }
  await Promise.all(Array.from({ length: BATCHES_IN_FLIGHT }, send));
}

function processorMs(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11);
  return (Number(user) + Number(system)) * 10;
}

/** By processor time, so that a busy machine cannot flatter the ratio. */
function verificationsPerSecond(count = 5000): number {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const message = Buffer.alloc(78);
  const signature = sign(null, message, privateKey);
  const before = process.cpuUsage();
  for (let done = 0; done < count; done++) verify(null, message, publicKey, signature);
  const { user, system } = process.cpuUsage(before);
  return (count / (user + system)) * 1e6;
}
