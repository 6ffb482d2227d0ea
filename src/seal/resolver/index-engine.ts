import type { SqliteFile } from "../../storage/sqlite-driver.ts";
import { isOfType } from "../documents/payloads.ts";
import { signerOf } from "../envelope/envelope.ts";
import type { Change, Position } from "../mirror/changes.ts";
import { storedDocument } from "../mirror/stored-document.ts";
import { type Evidence, evidenceIn, type Facts } from "./evidence.ts";
import { emptyIndex, openIndexFile } from "./index-file.ts";
import { type Candidate, rank } from "./ranking.ts";
import type { KeyGroup, Ranked, Reputation, SearchOptions, Standing } from "./results.ts";
import { Judge, rounded } from "./standing.ts";
import { type TextMatch, TextSearch } from "./text-search.ts";
import { Trust } from "./trust.ts";

/** How many of the best text matches are ranked in full. */
const CANDIDATES = 150;
const MAX_CORRECTIONS = 100;

/** `matchedAs` is the document itself, and any that it corrects which the query matched. */
type Judged = Candidate & { facts: Facts; matchedAs: number[] };

/** The index itself. Every method blocks, so it lives in a thread of its own. Several processes may share its file. */
export class IndexEngine {
  readonly #file: SqliteFile;
  readonly #evidence: Evidence;
  readonly #text: TextSearch;
  #trusted: { basis: string; trust: Trust } | undefined;

  constructor(path: string) {
    this.#file = openIndexFile(path);
    this.#evidence = evidenceIn(this.#file);
    this.#text = new TextSearch(this.#file);
  }

  position(): Position | null {
    return JSON.parse(this.#file.prepare<[], string>("select position from progress").pluck().get() ?? "null");
  }

  reset(): void {
    this.#file.transaction(() => emptyIndex(this.#file)).immediate();
    this.#trusted = undefined;
  }

  /** Takes the changes that follow revision `after`, less any that another process has applied. Gives the revision reached. */
  apply(after: number, changes: Change[]): number {
    let removed = false;
    const transaction = this.#file.transaction(() => {
      const reached = this.position()?.revision ?? 0;
      const fresh = reached < after ? [] : changes.filter(({ revision }) => revision > reached);
      const last = fresh.at(-1);
      if (!last) return reached;
      const effects = fresh.map((change) => this.#applyOne(change));
      removed = effects.includes("removed");
      const { revision, seq, hash } = last;
      this.#file
        .prepare("update progress set position = ?, evidence_version = iif(?, ?, evidence_version)")
        .run(JSON.stringify({ revision, seq, hash }), Number(effects.some(Boolean)), revision);
      return revision;
    });
    const reached = transaction.immediate();
    if (removed) this.#file.pragma("wal_checkpoint(TRUNCATE)");
    return reached;
  }

  search(query: string, options: SearchOptions & { limit: number }, groups: KeyGroup[]): Ranked[] {
    return this.#judging(groups, (judge) => {
      const found = this.#text.search(query, options, CANDIDATES);
      const candidates = this.#withCorrections(found.matches, options.type, judge);
      const best = rank(candidates, options.repository).slice(0, options.limit);
      const strengths = found.strengths(best.flatMap(({ matchedAs }) => matchedAs));
      return best.map(({ score, text, signals, facts, matchedAs, relevance: _, repository: __, ...standing }) => ({
        ...standing,
        score: Number(score.toPrecision(4)),
        strength: rounded(Math.max(...matchedAs.map((seq) => strengths.get(seq) ?? 0))),
        signals: { text: rounded(text), ...signals },
        groundingDepth: judge.groundingDepth(facts),
      }));
    });
  }

  standing(hash: string, groups: KeyGroup[]): Standing | undefined {
    return this.#judging(groups, (judge) => {
      const facts = this.#evidence.document(hash);
      return (
        facts && {
          ...judge.standing(facts),
          groundingDepth: judge.groundingDepth(facts),
          reports: judge.reports(facts),
        }
      );
    });
  }

  standings(hashes: string[], groups: KeyGroup[]): (Standing | undefined)[] {
    return this.#judging(groups, (judge) =>
      hashes.map((hash) => {
        const facts = this.#evidence.document(hash);
        return facts && { ...judge.standing(facts), groundingDepth: judge.groundingDepth(facts) };
      }),
    );
  }

  /** `signers` are the keys that `did` stands for. */
  reputation(did: string, signers: string[], groups: KeyGroup[]): Reputation {
    return this.#judging(groups, (_, trust) => {
      const { succession } = trust.identities;
      const keys = [...new Set(signers.flatMap((key) => succession.chain(key)))];
      const output = this.#evidence.output(JSON.stringify(keys));
      const times = output.flatMap(({ first, last }) => [first, last].map((at) => new Date(at).toISOString())).sort();
      return {
        did,
        keys,
        disputed: keys.some((key) => succession.isDisputed(key)),
        weight: rounded(Math.max(0, ...keys.map((key) => trust.weightOf(key)))),
        contributorScore: rounded(Math.max(0, ...keys.map((key) => trust.contributorScore(key)))),
        documentCount: output.reduce((sum, { count }) => sum + count, 0),
        types: Object.fromEntries(output.map(({ type, count }) => [type, count])),
        firstPublishedAt: times[0] ?? null,
        lastPublishedAt: times.at(-1) ?? null,
      };
    });
  }

  close(): void {
    this.#file.close();
  }

  /** The matches and, for each that was superseded, its corrections, which match at least as well. */
  #withCorrections(matches: TextMatch[], type: string | undefined, judge: Judge): Judged[] {
    const judged = new Map<string, Judged>();
    const judgedFor = (facts: Facts): Judged => {
      const { hash, repository } = facts;
      return judged.get(hash) ?? { ...judge.standing(facts), hash, repository, facts, relevance: 0, matchedAs: [] };
    };
    for (const { seq, relevance } of matches) {
      let facts = this.#evidence.at(seq);
      for (let hops = 0; facts && hops <= MAX_CORRECTIONS; hops++) {
        const each = judgedFor(facts);
        judged.set(each.hash, {
          ...each,
          relevance: Math.max(each.relevance, relevance),
          matchedAs: [...each.matchedAs, seq],
        });
        facts = each.supersededBy ? this.#evidence.document(each.supersededBy) : undefined;
      }
    }
    return [...judged.values()].filter(({ facts }) => !type || facts.type === type);
  }

  /** Says what it did if that bears on who is trusted. */
  #applyOne({ seq, hash, arrivedAt, served, body }: Change): "removed" | "added" | undefined {
    const envelope = storedDocument({ hash, body });
    const indexed = this.#evidence.at(seq);
    const rotates = envelope && isOfType(envelope, "key-rotation");
    if (rotates) this.#evidence.addRotation(seq, { oldKey: signerOf(envelope), newKey: envelope.payload.newDid });
    if (indexed && !served) {
      this.#evidence.remove(seq);
      this.#text.remove(seq, indexed.type);
      return "removed";
    }
    if (indexed || !served || !envelope) return rotates ? "added" : undefined;
    this.#text.add(seq, envelope);
    return this.#evidence.add(seq, arrivedAt, envelope) || rotates ? "added" : undefined;
  }

  /** Reads from one snapshot, and works out who is trusted only when the evidence or the roots have changed. */
  #judging<T>(groups: KeyGroup[], read: (judge: Judge, trust: Trust) => T): T {
    return this.#file.transaction(() => {
      const version = this.#file.prepare("select evidence_version from progress").pluck().get();
      const basis = JSON.stringify([version, groups]);
      if (this.#trusted?.basis !== basis) this.#trusted = { basis, trust: new Trust(this.#evidence, groups) };
      const { trust } = this.#trusted;
      return read(new Judge(this.#evidence, trust, Date.now()), trust);
    })();
  }
}
