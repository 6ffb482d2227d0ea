const MAX_TERMS = 20;

/** The form in which text is searched. The databases' own case folding differs, and stops at ASCII on SQLite. */
export function fold(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toUpperCase().toLowerCase().replaceAll("ς", "σ");
}

/** What a message must hold, folded: each word of the query, and each phrase in quotes, which a phone may have curled. */
export function searchTerms(query: string): string[] {
  const terms = [...fold(query).matchAll(/["“„«]([^"“”»]*[^"“”»\s])\s*(?:["“”»]|$)|\S+/g)];
  return terms.slice(0, MAX_TERMS).map(([word, phrase = word]) => phrase.trim().replace(/\s+/g, " "));
}

/** Where the query's terms stand in text that is not folded, as start and end, in order. */
export function matchesIn(text: string, query: string): [number, number][] {
  const terms = searchTerms(query).sort((a, b) => b.length - a.length);
  if (terms.length === 0) return [];
  const patterns = terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+"));
  // Folding changes lengths, so each folded unit remembers the letter that it came from.
  const origins: [number, number][] = [];
  let folded = "";
  for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*/gu)) {
    const plain = fold(letter);
    folded += plain;
    while (origins.length < folded.length) origins.push([index, index + letter.length]);
  }
  return [...folded.matchAll(new RegExp(patterns.join("|"), "g"))].map(({ 0: found, index }) => [
    origins[index]?.[0] ?? 0,
    origins[index + found.length - 1]?.[1] ?? 0,
  ]);
}
