import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openSqliteFile } from "../src/storage/sqlite-driver.ts";
import { cleanUp } from "../test/harness/clean-up.ts";
import { scratchDirectory } from "../test/harness/scratch.ts";

export interface Text {
  title: string;
  body: string;
}

export interface Collection {
  documents: (Text & { id: string })[];
  queries: { text: string; relevant: Set<string> }[];
}

export function readCranfield(referenceData: string): Collection {
  const lines = (name: string) =>
    readFileSync(join(referenceData, "seal/cranfield", name), "utf8")
      .trim()
      .split("\n");
  const records = (name: string) => lines(name).map((line) => JSON.parse(line));
  const judgments = lines("qrels.tsv").map((line) => line.split("\t"));
  return {
    documents: records("corpus.jsonl").map(({ _id, title, text }) => ({
      id: _id,
      title: title || "-",
      body: text || "-",
    })),
    queries: records("queries.jsonl").map(({ _id, text }) => ({
      text,
      relevant: new Set(judgments.filter(([query]) => query === _id).map(([, document]) => document)),
    })),
  };
}

/** Any number of documents with the collection's own word frequencies: each is a title and sentences drawn from it. */
export function recombined({ documents }: Collection, count: number): Text[] {
  const sentences = documents.flatMap(({ body }) => body.split(/(?<= \.) /));
  let state = 7420;
  function pick<Item>(items: Item[]): Item {
    state = (state * 48_271) % 2_147_483_647;
    return items[state % items.length];
  }
  return Array.from({ length: count }, () => ({
    title: pick(documents).title,
    body: Array.from({ length: 7 }, () => pick(sentences)).join(" "),
  }));
}

/** FTS5 as it comes, with its stemmer. Gives the function that finds the places of the ten best for any of some words. */
export function plainFts5(documents: Text[]): (words: string[], titleWeight?: number) => number[] {
  const file = openSqliteFile(join(scratchDirectory(), "plain.db"));
  cleanUp(() => file.close());
  file.exec("create virtual table plain using fts5 (title, body, tokenize = 'porter')");
  const insert = file.prepare("insert into plain (rowid, title, body) values (?, ?, ?)");
  file.transaction(() => documents.map(({ title, body }, at) => insert.run(at, title, body)))();
  const best = file
    .prepare<unknown[], number>("select rowid from plain(?) order by bm25(plain, ?, 1) limit 10")
    .pluck();
  return (words, titleWeight = 1) => best.all(words.map((word) => `"${word}"`).join(" OR "), titleWeight);
}

export function everyWord(text: string): string[] {
  return [...new Set(text.match(/\w+/g))];
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
