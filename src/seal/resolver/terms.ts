import { STOP_WORDS } from "./stop-words.ts";

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー]+/gu;
const CASE_CHANGE = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const MIXED_CASE = /.\p{Lu}/u;
const ASCII_WITH_CAPITAL = /(?<![A-Za-z\d])[a-z\d]*[A-Z][A-Za-z\d]*/g;
const INNER_CAPITAL = /[A-Za-z\d][A-Z]/;
const PLAIN_LETTERS: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };
const PHRASE = /["“「]([^"“”「」]+)["”」]|`([^`]+)`|(\S+[/\\._:]\S+)/g;

/** The words a document is found by. FTS5 stems them, and itself splits ASCII, which is twice as quick. */
export function indexWords(text: string): string {
  if (!/[^\0-\x7f]/.test(text)) {
    return INNER_CAPITAL.test(text) ? text.replace(ASCII_WITH_CAPITAL, (name) => words(name).join(" ")) : text;
  }
  const characters = (fold(text).match(UNSPACED) ?? []).flatMap((run) => (run.length > 1 ? [...run] : []));
  return [...words(text), ...characters].join(" ");
}

/** What to look for: each word that carries meaning and, to favour exact matches, each quotation and path whole. */
export function queryTerms(query: string): string[] {
  const all = words(query);
  const meaningful = all.filter((word) => !STOP_WORDS.has(word));
  const phrases = [...query.matchAll(PHRASE)]
    .map(([phrase]) => words(phrase))
    .filter(({ length }) => length > 1 && length <= 16)
    .map((phrase) => phrase.join(" "));
  return [...new Set([...(meaningful.length > 0 ? meaningful : all), ...phrases])];
}

/** Lower case and without accents. `camelCase` also gives its parts, and scripts without spaces give pairs. */
export function words(text: string): string[] {
  const spaced = fold(text).replace(UNSPACED, (run) => ` ${pairs([...run]).join(" ")} `);
  return (spaced.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).flatMap((word) => {
    const parts = MIXED_CASE.test(word) ? word.split(CASE_CHANGE) : [];
    return (parts.length > 1 ? [word, ...parts] : [word]).map(lowerCase);
  });
}

function fold(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
}

function lowerCase(word: string): string {
  return word.toLowerCase().replace(/[ßæœøłđı]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

function pairs(characters: string[]): string[] {
  return characters.length === 1 ? characters : characters.slice(1).map((second, at) => characters[at] + second);
}
