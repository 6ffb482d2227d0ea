import { LRUCache } from "lru-cache";
import type { SqliteFile } from "../../storage/sqlite-driver.ts";
import { isRemark } from "../documents/payloads.ts";
import { textOf } from "../documents/text.ts";
import type { Envelope } from "../envelope/envelope.ts";
import type { TextTable } from "./index-file.ts";
import { indexWords, queryTerms } from "./terms.ts";

export interface TextMatch {
  seq: number;
  relevance: number;
}

const TITLE_WEIGHT = 3;
const MAX_TERMS = 24;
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
    insert.run(seq, indexWords(headline), indexWords(body), typeWord(envelope.type));
    this.#writesSinceCounting++;
  }

  remove(seq: number, type: string): void {
    this.#statements[tableFor(type)].remove.run(seq);
  }

  /**
   * The best matches for any of the query's words. In a large index only the documents that hold one of its rarer
   * words are scored, though on all of its words: one that holds just the commonest seldom ranks.
   */
  search(query: string, type: string | undefined, limit: number): TextMatch[] {
    const table = tableFor(type);
    const terms = this.#rarestFirst(table, queryTerms(query)).slice(0, MAX_TERMS);
    if (terms.length === 0) return [];
    let rows = 0;
    const rare = terms.filter(({ frequency }) => {
      const affordable = rows + frequency <= SCORING_BUDGET || rows < SCORING_BUDGET / 4;
      rows += frequency;
      return affordable;
    });
    const { best, bestAmong } = this.#statements[table];
    const any = (chosen: typeof terms): string => {
      const alternatives = chosen.map(({ term }) => `"${term}"`).join(" OR ");
      return type ? `(${alternatives}) AND "${typeWord(type)}"` : alternatives;
    };
    const found = rare.length < terms.length ? bestAmong.all(any(terms), any(rare), limit) : [];
    return found.length === limit ? found : best.all(any(terms), limit);
  }

  /** Counts only steer the search, so they may be a little out of date. */
  #rarestFirst(table: TextTable, terms: string[]): { term: string; frequency: number }[] {
    if (this.#writesSinceCounting > SCORING_BUDGET / 10) {
      this.#frequencies.clear();
      this.#writesSinceCounting = 0;
    }
    const counted = terms.map((term) => {
      const key = `${table} ${term}`;
      const frequency = this.#frequencies.get(key) ?? this.#statements[table].count.get(`"${term}"`) ?? 0;
      if (frequency > SCORING_BUDGET / 10) this.#frequencies.set(key, frequency);
      return { term, frequency };
    });
    return counted.filter(({ frequency }) => frequency > 0).sort((a, b) => a.frequency - b.frequency);
  }
}

function prepare(file: SqliteFile, table: TextTable) {
  const select = `select rowid as seq, -bm25(${table}, ${TITLE_WEIGHT}, 1, 0) as relevance from ${table}(?)`;
  const order = "order by relevance desc, seq limit ?";
  return {
    insert: file.prepare(`insert into ${table} (rowid, title, body, type) values (?, ?, ?, ?)`),
    remove: file.prepare(`delete from ${table} where rowid = ?`),
    count: file.prepare<[string], number>(`select count(*) from ${table}(?)`).pluck(),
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
