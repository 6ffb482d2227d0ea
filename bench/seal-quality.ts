import MiniSearch from "minisearch";
import { generateKeypair } from "../src/seal/index.ts";
import { cleanUp } from "../test/harness/clean-up.ts";
import { startPostgres } from "../test/harness/postgres-server.ts";
import { optionalProgram } from "../test/harness/programs.ts";
import { note, testMirror } from "../test/seal/mirrors.ts";
import type { Figure } from "./figures.ts";
import { type Collection, everyWord, mean, plainFts5 } from "./seal-cranfield.ts";

export async function measureQuality({ documents, queries }: Collection): Promise<Figure[]> {
  async function score(search: (query: string) => string[] | Promise<string[]>): Promise<number> {
    const scores: number[] = [];
    for (const { text, relevant } of queries) scores.push(ndcgAt10(await search(text), relevant));
    return mean(scores);
  }
  const miniSearch = new MiniSearch({ fields: ["title", "body"] });
  miniSearch.addAll(documents);
  const plain = plainFts5(documents);
  const baselines = {
    MiniSearch: await score((query) => miniSearch.search(query).map(({ id }) => id)),
    "plain FTS5": await score((query) => plain(everyWord(query)).map((at) => documents[at].id)),
  };
  const beside = Object.entries(baselines)
    .map(([name, value]) => `${name} ${value.toFixed(3)}`)
    .join(", ");

  const key = generateKeypair();
  const signed = documents.map(({ id, title, body }) => note(key, title, body, { number: Number(id) }));
  const initdb = optionalProgram("initdb");
  const postgres = initdb && (await startPostgres(initdb));
  if (postgres) cleanUp(postgres.stop);
  const figures: Figure[] = [];
  for (const [name, databaseUrl] of [["SQLite"], ...(postgres ? [["PostgreSQL", postgres.url]] : [])]) {
    const mirror = await testMirror("sqlite", { databaseUrl });
    await mirror.add(...signed.slice(0, 1000));
    await mirror.add(...signed.slice(1000));
    const value = await score(async (query) =>
      (await mirror.client.resolve(query)).map(({ envelope }) => String(envelope.payload.number)),
    );
    await mirror.close();
    figures.push({ what: `nDCG@10 on Cranfield, on ${name}`, value, unit: "", atLeast: 0.38, beside });
  }
  return figures;
}

function ndcgAt10(ranking: string[], relevant: Set<string>): number {
  const gain = (ids: string[]): number =>
    ids.slice(0, 10).reduce((sum, id, at) => sum + Number(relevant.has(id)) / Math.log2(at + 2), 0);
  return gain(ranking) / gain([...relevant]);
}
