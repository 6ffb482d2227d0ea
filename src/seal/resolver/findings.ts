import { lessonFields } from "../documents/lesson.ts";
import type { MirrorClient } from "../fetch/mirror-client.ts";
import { isCopy, type Wording, wordingOf } from "./likeness.ts";
import { MAX_RESULTS, type SearchOptions, type SearchResult } from "./results.ts";
import { isStrong } from "./strength.ts";

export interface Finding extends SearchResult {
  /** The hashes of other matches that say the same. */
  copies?: string[];
}

interface Entry {
  hit: SearchResult;
  wording: Wording | undefined;
  /** The hash of the first hit that says the same. */
  says: string;
  origin: string | undefined;
}

/** So that copies and corrected lessons do not crowd out the rest. */
const SPARE_RESULTS = 16;
const FOLDED_TYPES = ["knowledge", "resolution", "claim"];

/** Searches for each phrasing of one question, and makes one list of what they find. */
export async function find(
  mirror: MirrorClient,
  phrasings: string[],
  options: SearchOptions & { limit: number },
): Promise<{ findings: Finding[]; damaged: string[] }> {
  const wider = { ...options, limit: Math.min(MAX_RESULTS, options.limit + SPARE_RESULTS) };
  const answers = await Promise.all([...new Set(phrasings)].map((phrasing) => mirror.search(phrasing, wider)));
  const fused = fuse(answers.map(({ results }) => results));
  return {
    findings: foldCopies(localFirst(fused, options.repository)),
    damaged: [...new Set(answers.flatMap(({ damaged = [] }) => damaged))],
  };
}

/** Every ranking has a best hit, however poor, so each one's score is weighed by its strength. */
function fuse(rankings: SearchResult[][]): SearchResult[] {
  if (rankings.length === 1) return rankings.flat();
  const fused = new Map<string, SearchResult>();
  for (const hit of rankings.flat()) {
    const earlier = fused.get(hit.hash);
    const score = (earlier?.score ?? 0) + (hit.score * (hit.strength ?? 1)) / rankings.length;
    const stronger = earlier && (earlier.strength ?? 0) >= (hit.strength ?? 0) ? earlier : hit;
    fused.set(hit.hash, { ...stronger, score: Number(score.toPrecision(4)) });
  }
  return [...fused.values()].sort((a, b) => b.score - a.score);
}

/** This repository's lessons lead, unless they are marked or match much less than another does. */
function localFirst(hits: SearchResult[], repository: string | undefined): SearchResult[] {
  if (!repository) return hits;
  const best = Math.max(...hits.map(({ strength = 0 }) => strength));
  const leads = (hit: SearchResult): boolean =>
    lessonFields(hit.envelope).repository === repository &&
    hit.marks.length === 0 &&
    (isStrong(hit) || (hit.strength ?? 0) >= best * 0.75);
  return [...hits.filter(leads), ...hits.filter((hit) => !leads(hit))];
}

/**
 * Keeps the best of the hits that say the same and bear the same marks. A copy of a corrected lesson is just as out of
 * date, so it goes under that lesson, unless it is from another repository or was written after the correction.
 */
function foldCopies(hits: SearchResult[]): Finding[] {
  const entries: Entry[] = [];
  for (const hit of hits) {
    const wording = FOLDED_TYPES.includes(hit.envelope.type) ? wordingOf(hit.envelope) : undefined;
    const original = wording && entries.find((earlier) => earlier.wording && isCopy(earlier.wording, wording));
    entries.push({ hit, wording, says: original?.says ?? hit.hash, origin: lessonFields(hit.envelope).repository });
  }
  const outdates = (corrected: Entry, copy: Entry): boolean => {
    const correction = entries.find(({ hit }) => hit.hash === corrected.hit.supersededBy);
    if (!correction || correction.says === copy.says || copy.hit.supersededBy) return false;
    const isEarlier = Date.parse(copy.hit.envelope.createdAt) < Date.parse(correction.hit.envelope.createdAt);
    return isEarlier && corrected.origin === copy.origin;
  };
  const keeperOf = (entry: Entry): Entry | undefined => {
    const same = entries.filter(({ says }) => says === entry.says);
    const { marks } = (same.find((each) => outdates(each, entry)) ?? entry).hit;
    return same.find(({ hit }) => String(hit.marks) === String(marks));
  };
  const keepers = entries.map(keeperOf);
  return entries.flatMap((entry) => {
    const copies = entries.filter((each, at) => keepers[at] === entry && each !== entry).map(({ hit }) => hit.hash);
    return keepers.includes(entry) ? { ...entry.hit, copies: copies[0] ? copies : undefined } : [];
  });
}
