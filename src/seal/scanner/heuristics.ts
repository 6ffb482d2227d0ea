const PASSWORD_NAME = /(?:password|passwd|passphrase|[_.-]pwd|[_.-]pass)$/i;
const SECRET_NAME =
  /(?:secret|token|credentials?|authorization|(?:api|access|private|secret|signing|encryption|master|auth|account|license)[_.-]?key)(?:[_-]?base)?$/i;
const ENVIRONMENT_NAME = /^[A-Z][A-Z0-9_]*$/;

const FILLER = /^[xX0*•._-]+$/;
const TEMPLATE = /^(?:\$[{(A-Z_]|\$[a-z_]+$|<|\{|\[|%[\w(]|#\{)|\.\.\.|…|[xX]{4}|\*{3}/;
const STAND_IN =
  /^(?:your|my|some|insert|replace|enter)[_ -]|[_-]here$|placeholder|redacted|^(?:example|dummy|fake|sample)(?:$|[_ -])/i;
const EMPTY_WORDS = new Set(
  `password passwd pass pwd secret token changeme change-me change_me todo tbd none null nil undefined true false yes
  string str number boolean text required optional missing invalid incorrect expired empty unset hidden include omit
  same-origin unknown await`.split(/\s+/),
);
const EXPRESSION = /^[A-Za-z_$][\w$]*(?:(?:\??\.[A-Za-z_$][\w$]*)+!?$|(?:\??\.[\w$]+)*[([])/;
const VARIABLE = /^(?:[a-z]+(?:[A-Z][a-z]+|_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+)$/;
const PATH = /^(?:~|\.{1,2})?\/[a-z._-]+(?:\/|$)/;
const DIGEST = /^(?:[0-9a-f-]+|[0-9A-F-]+|z6Mk\w{44}|sha(?:1|256|384|512)-.*)$/;

export function isFiller(value: string): boolean {
  return FILLER.test(value);
}

export function isPlaceholder(value: string): boolean {
  return FILLER.test(value) || TEMPLATE.test(value) || STAND_IN.test(value) || EMPTY_WORDS.has(value.toLowerCase());
}

export interface Assignment {
  name: string;
  value: string;
  /** A quoted string or a JSON value, rather than a word that could be code or prose. */
  literal: boolean;
  /** Written `name=value`, or with nothing after it on the line. */
  standsAlone: boolean;
}

/** Tells `DB_PASSWORD=hunter2` from `password = user.password` and from "invalid token: expected a name". */
export function assignedSecret({ name, value, literal, standsAlone }: Assignment): "password" | "secret" | undefined {
  const inEnvironment = ENVIRONMENT_NAME.test(name);
  const isPassword = PASSWORD_NAME.test(name);
  const isSecret = SECRET_NAME.test(name) || (inEnvironment && /_KEY$/.test(name) && looksRandom(value));
  if (!(isPassword || isSecret) || value.length < (isPassword ? 4 : 8)) return undefined;
  if (isPlaceholder(value) || PATH.test(value) || /^(?:did:|sha256:|https?:\/\/)/.test(value)) return undefined;
  if (!literal && (EXPRESSION.test(value) || (!inEnvironment && VARIABLE.test(value)))) return undefined;
  const isWords = /^[\p{L} _-]+\.?$/u.test(value);
  if (isPassword) return !isWords || literal || standsAlone ? "password" : undefined;
  if (value.includes(" ")) return undefined;
  return !isWords || inEnvironment || looksRandom(value) || (literal && value.length >= 16) ? "secret" : undefined;
}

/** Random text changes between digits, capitals and small letters far more often than names and paths do. */
export function looksRandom(word: string): boolean {
  const runs = word.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  return word.length >= 20 && runs.length / word.length > 0.3 && bitsPerCharacter(word) > 3.4;
}

/** Hashes, commit ids, UUIDs, DIDs and lockfile checksums are random, and public. */
export function isPublicIdentifier(word: string): boolean {
  return word.split(/[/_]/).every((part) => DIGEST.test(part) || part.length < 12) || DIGEST.test(word);
}

function bitsPerCharacter(word: string): number {
  const counts = new Map<string, number>();
  for (const character of word) counts.set(character, (counts.get(character) ?? 0) + 1);
  return [...counts.values()].reduce((sum, count) => sum - (count / word.length) * Math.log2(count / word.length), 0);
}
