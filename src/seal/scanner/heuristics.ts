const PASSWORD_NAME = /(?:password|passwd|passphrase|[_.-]pwd|[_.-]pass)$/i;
const SECRET_NAME =
  /(?:secret|token|credentials?|authorization|(?:api|access|private|secret|signing|encryption|master|auth|account|license)[_.-]?key)(?:[_-]?base)?$/i;
/** Often the word for a folder or a verdict, so only a value with both letters and digits counts. */
const SHORT_PASSWORD_NAME = /^(?:[Pp]wd|PWD|pass)$/;
/** `DB_PASSWORD_PROD` and `API_KEY_2` name what `DB_PASSWORD` and `API_KEY` do. */
const QUALIFIER = /[_-](?:prod|production|live|staging|dev|test|old|new|value|v?\d{1,2})$/i;
const ENVIRONMENT_NAME = /^[A-Z][A-Z0-9_]*$/;

const FILLER = /^[xX0*•._-]+$/;
const TEMPLATE = /^(?:\$[{(A-Z_]|\$[a-zA-Z_]+(?:$|->|[.[(])|<|\{|\[|%[\w(]|#\{)|\.\.\.|…|[xX]{4}|\*{3}/;
const STAND_IN =
  /^(?:your|my|some|insert|replace|enter)[_ -][a-z_ -]*\d*$|[_-]here$|placeholder|redacted|^(?:example|dummy|fake|sample)(?:$|[_ -])/i;
const EMPTY_WORDS = new Set(
  `password passwd pass pwd secret token changeme change-me change_me todo tbd none null nil undefined true false yes
  string str number boolean text required optional missing invalid incorrect expired empty unset hidden include omit
  same-origin unknown await secretstr securestring`.split(/\s+/),
);
const EXPRESSION = /^[A-Za-z_$][\w$]*(?:(?:\??\.[A-Za-z_$][\w$]*)+!?$|(?:\??\.[\w$]+)*[([])/;
const VARIABLE = /^(?:[a-z]+(?:[A-Z][a-z]+|_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+)$/;
const CREDENTIAL_WORDS =
  /^(?:(?:[a-z]+[_-])*(?:token|key|secret|password|pass|credentials)|headers?|scheme|prefix|auth(?:entication)?)[.,;:)]?$/i;
const COMPLAINT = / (?:is|must|should|cannot) (?:be|not|contain|have|required|invalid|incorrect|too)\b/;
const PATH = /^(?:~|\.{1,2})?\/[a-z._-]+(?:\/|$)/;
const DIGEST = /^(?:[0-9a-f-]+|[0-9A-F-]+|z6Mk\w{44}|sha(?:1|256|384|512)-.*)$/;

const PRODUCT_PASSWORD = /^(?:postgres|mysql|mariadb|mongo|redis|rabbitmq|minioadmin|neo4j)$/;
const STOCK_PASSWORD = /^(?:root|admin|guest|test|user|dev)$/;
const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\]|host\.docker\.internal)(?![\w-]|\.\w)/i;

/** A password that a product's own quick start prints. In an address, it is one only for this machine. */
export function isLocalDefault(password: string, host?: string): boolean {
  if (host === undefined) return PRODUCT_PASSWORD.test(password);
  return LOOPBACK_HOST.test(host) && (PRODUCT_PASSWORD.test(password) || STOCK_PASSWORD.test(password));
}

/** For what follows a token's prefix, where a real one could hold any few characters by chance. */
export function isPlaceholderToken(value: string): boolean {
  return FILLER.test(value) || (STAND_IN.test(value) && !looksRandom(value));
}

/** `ACCESS_TOKEN` in an example, or the next word of a sentence about bearer tokens. */
export function namesCredential(value: string): boolean {
  return CREDENTIAL_WORDS.test(value) && !looksRandom(value);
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
  const stem = name.replace(QUALIFIER, "");
  const isPassword =
    PASSWORD_NAME.test(stem) || (SHORT_PASSWORD_NAME.test(name) && /^(?=.*\d)[a-z][^\s/\\]+$/i.test(value));
  const isSecret = SECRET_NAME.test(stem) || (inEnvironment && /_KEY$/.test(stem) && looksRandom(value));
  if (!(isPassword || isSecret) || value.length < (isPassword ? 4 : 8)) return undefined;
  if (isPlaceholder(value) || PATH.test(value) || /^(?:did:|sha256:|https?:\/\/)/.test(value)) return undefined;
  if (COMPLAINT.test(` ${value}`)) return undefined;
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
