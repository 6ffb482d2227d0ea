import { LRUCache } from "lru-cache";
import type { SqliteFile } from "../../storage/sqlite-driver.ts";
import { lessonFields } from "../documents/lesson.ts";
import { isRemark } from "../documents/payloads.ts";
import { textOf } from "../documents/text.ts";
import type { Envelope } from "../envelope/envelope.ts";
import type { TextTable } from "./index-file.ts";
import type { SearchOptions } from "./results.ts";
import { quotes, strengthOf } from "./strength.ts";
import { indexWords, queryTerms, words } from "./terms.ts";

export interface TextMatch {
  seq: number;
  relevance: number;
}

export interface TextMatches {
  matches: TextMatch[];
  /** By `seq`. It costs a look-up for each word and document, so it is asked only of what is shown. */
  strengths(seqs: number[]): Map<number, number>;
}

interface Term {
  /** In FTS5's syntax. */
  term: string;
  frequency: number;
}

const TITLE_WEIGHT = 3;
const MAX_TERMS = 24;
/** The most letters that stemming takes off a word that is being typed. */
const LONGEST_ENDING = 5;
/** FTS5's time goes on scoring rows, so this many is about all that one search scores. */
const SCORING_BUDGET = 10_000;

/** BM25 over FTS5. */
export class TextSearch {
  readonly #statements: Record<TextTable, ReturnType<typeof prepare>>;
  readonly #frequencies = new LRUCache<string, number>({ max: 20_000 });
  #writesSinceCounting = 0;

  constructor(file: SqliteFile) {
    this.#statements = { content_text: prepare(file, "content_text"), remark_text: prepare(file, "remark_text") };
  }

  add(seq: number, envelope: Envelope): void {
    const { headline, body } = textOf(envelope);
    const { insert } = this.#statements[tableFor(envelope.type)];
    const title = [headline, ...(lessonFields(envelope).questions ?? [])].join("\n");
    insert.run(seq, indexWords(title), indexWords(body), typeWord(envelope.type));
    this.#writesSinceCounting++;
  }

  remove(seq: number, type: string): void {
    this.#statements[tableFor(type)].remove.run(seq);
  }

  /**
   * The best matches for any of the query's words. In a large index only the documents that hold one of its rarer
   * words are scored, though on all of its words: one that holds just the commonest seldom ranks.
   */
  search(query: string, { type, prefix }: SearchOptions, limit: number): TextMatches {
    const table = tableFor(type);
    const asked = this.#counted(table, this.#termsOf(table, query, prefix));
    const terms = asked
      .filter(({ frequency }) => frequency > 0)
      .sort((a, b) => a.frequency - b.frequency)
      .slice(0, MAX_TERMS);
    const unknown = asked.filter(({ frequency }) => frequency === 0);
    return {
      matches: terms.length > 0 ? this.#best(table, terms, type, limit) : [],
      strengths: (seqs) => this.#strengths(table, query, [...terms, ...unknown], seqs),
    };
  }

  #best(table: TextTable, terms: Term[], type: string | undefined, limit: number): TextMatch[] {
    let rows = 0;
    const rare = terms.filter(({ frequency }) => {
      const affordable = rows + frequency <= SCORING_BUDGET || rows < SCORING_BUDGET / 4;
      rows += frequency;
      return affordable;
    });
    const { best, bestAmong } = this.#statements[table];
    const any = (chosen: Term[]): string => {
      const alternatives = chosen.map(({ term }) => term).join(" OR ");
      return type ? `(${alternatives}) AND "${typeWord(type)}"` : alternatives;
    };
    const found = rare.length < terms.length ? bestAmong.all(any(terms), any(rare), limit) : [];
    return found.length === limit ? found : best.all(any(terms), limit);
  }

  /** Phrases repeat their words, and a number that nothing holds is a line or a process, so neither is weighed. */
  #strengths(table: TextTable, query: string, terms: Term[], seqs: number[]): Map<number, number> {
    const { holding, size, text } = this.#statements[table];
    const weighed = terms
      .filter(({ term, frequency }) => !term.includes(" ") && (frequency > 0 || !/^"\d+"$/.test(term)))
      .map(({ term, frequency }) => ({
        frequency,
        holders: frequency > 0 ? holding.all(term, JSON.stringify(seqs)) : [],
      }));
    const documentCount = size.get() ?? 0;
    const wordsFor = (seq: number) =>
      weighed.map(({ frequency, holders }) => ({ frequency, isHeld: holders.includes(seq) }));
    return new Map(
      seqs.map((seq) => [seq, strengthOf(wordsFor(seq), documentCount, () => quotes(text.get(seq) ?? "", query))]),
    );
  }

  /** The index holds stems, so an unfinished word is either the start of one or, as "migrati" is, already past its end. */
  #termsOf(table: TextTable, query: string, prefix = false): string[] {
    const terms = queryTerms(query).map((term) => `"${term}"`);
    const last = prefix ? words(query).at(-1) : undefined;
    if (!last || last.length < 2) return terms;
    const stems = Array.from({ length: LONGEST_ENDING }, (_, at) => last.slice(0, -at - 1)).filter(
      ({ length }) => length >= 3,
    );
    const readings = [`"${last}"*`, ...stems.map((stem) => `"${stem}"`)];
    const reading = readings.find((each) => this.#statements[table].count.get(each));
    return reading ? [...new Set([...terms.filter((term) => term !== `"${last}"`), reading])] : terms;
  }

  /** Counts only steer the search, so they may be a little out of date. */
  #counted(table: TextTable, terms: string[]): Term[] {
    if (this.#writesSinceCounting > SCORING_BUDGET / 10) {
      this.#frequencies.clear();
      this.#writesSinceCounting = 0;
    }
    return terms.map((term) => {
      const key = `${table} ${term}`;
      const frequency = this.#frequencies.get(key) ?? this.#statements[table].count.get(term) ?? 0;
      if (frequency > SCORING_BUDGET / 10) this.#frequencies.set(key, frequency);
      return { term, frequency };
    });
  }
}

function prepare(file: SqliteFile, table: TextTable) {
  const select = `select rowid as seq, -bm25(${table}, ${TITLE_WEIGHT}, 1, 0) as relevance from ${table}(?)`;
  const order = "order by relevance desc, seq limit ?";
  return {
    insert: file.prepare(`insert into ${table} (rowid, title, body, type) values (?, ?, ?, ?)`),
    remove: file.prepare(`delete from ${table} where rowid = ?`),
    count: file.prepare<[string], number>(`select count(*) from ${table}(?)`).pluck(),
    holding: file
      .prepare<[string, string], number>(
        `select rowid from ${table}(?) where rowid in (select value from json_each(?))`,
      )
      .pluck(),
    text: file.prepare<[number], string>(`select title || ' ' || body from ${table} where rowid = ?`).pluck(),
    size: file.prepare<[], number>(`select count(*) from ${table}_docsize`).pluck(),
    best: file.prepare<unknown[], TextMatch>(`${select} ${order}`),
    // The plus keeps SQLite from running the whole search again for each candidate.
    bestAmong: file.prepare<unknown[], TextMatch>(`${select} where +rowid in (select rowid from ${table}(?)) ${order}`),
  };
}

function tableFor(type = ""): TextTable {
  return isRemark(type) ? "remark_text" : "content_text";
}

/** One word, made with a private-use character, which no document or query can contribute. */
function typeWord(type: string): string {
  return `-${type}-`.replaceAll("-", "\ue000");
}
