import { SignatureSchema } from "../envelope/envelope.ts";
import { SealError } from "../seal-error.ts";
import { CREDENTIAL_PLACES, INTERNAL_ADDRESS, TOKEN_FORMATS } from "./formats.ts";
import {
  assignedSecret,
  isLocalDefault,
  isPlaceholder,
  isPlaceholderToken,
  isPublicIdentifier,
  looksRandom,
  namesCredential,
} from "./heuristics.ts";

/** Says what was found and where, and never repeats any of it. */
export interface Finding {
  rule: string;
  severity: "hard" | "soft";
  /** The field, such as `payload.steps.2.output`. Empty when a plain string was scanned. */
  path: string;
  line: number;
  message: string;
}

export interface ScanResult {
  /** Whether any finding is hard. */
  blocked: boolean;
  findings: Finding[];
}

interface Match {
  rule: string;
  what: string;
  severity: Finding["severity"];
  at: number;
}

const ASSIGNMENT =
  /(?<![\w.-])([\w.-]{3,80})(?:\\?["'`]\]?|\*\*)?[ \t]{0,8}(=>|:=|:\*\*(?= )|[:=]| is )(?=[ \t]{0,8}(?:\\?(["'`])([^\n]{1,256}?)\\?\3|([^\s"'`,;&]{1,256})(?:([ \t\r]{0,8}(?:\n|$))|)))/g;
const LONG_WORD = /[\w+/-]{24,}/g;
const CREDENTIAL_CONTEXT = /(?<!public[ _-]?)(?:key|token|secret|password|credential)s?\b[^\n]{0,16}$/i;
const SIGNED_FIELDS = new Set(["signature", "proof", "newPublicKey", "nonce"]);
const ASSIGNED = {
  password: { rule: "password", what: "a password" },
  secret: { rule: "secret-variable", what: "a value under a secret-like name" },
};
const LOCAL_DEFAULT = { rule: "local-default", what: "a well-known default password", severity: "soft" } as const;

/** Scans text, or every key and value of anything that JSON can hold. There is one finding per rule and field. */
export function scanForSecrets(content: unknown): ScanResult {
  const findings = [...scanValue(content, [], "")];
  return { blocked: findings.some(({ severity }) => severity === "hard"), findings };
}

/** Throws on a hard finding, and gives the soft ones. */
export function refuseSecrets(content: unknown): Finding[] {
  const { blocked, findings } = scanForSecrets(content);
  if (!blocked) return findings;
  const hard = findings.filter(({ severity }) => severity === "hard").slice(0, 10);
  const advice = "Replace it with a placeholder such as <TOKEN>, and try again.";
  throw new SealError("secret_found", `Not published. ${hard.map(({ message }) => message).join(" ")} ${advice}`);
}

function* scanValue(value: unknown, path: string[], name: string): Generator<Finding> {
  if (typeof value === "string" || typeof value === "number") {
    yield* report(String(value), path, matchField(name, String(value)));
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* scanValue(item, [...path, String(index)], name);
  } else if (typeof value === "object" && value !== null) {
    // Headers and variables are often listed as {name, value}.
    const { name: label } = value as { name?: unknown };
    for (const [key, inner] of Object.entries(value)) {
      const inKey = [...matchText(key)];
      const place = [...path, inKey.length === 0 && key.length <= 40 ? key : "(a field)"];
      yield* report(key, place, inKey);
      yield* scanValue(inner, place, key === "value" && typeof label === "string" ? label : key);
    }
  }
}

function* matchField(name: string, value: string): Generator<Match> {
  // By chance, about one signature in 100,000 holds the shape of some service's token.
  if (SIGNED_FIELDS.has(name) && SignatureSchema.safeParse(value).success) return;
  const credential = value.replace(/^(?:basic|bearer|token) +/i, "");
  const kind = assignedSecret({ name, value: credential, literal: true, standsAlone: true });
  if (kind) yield assigned(kind, credential, 0);
  for (const match of matchText(value)) if (match.severity === "hard" || !SIGNED_FIELDS.has(name)) yield match;
}

function* matchText(text: string): Generator<Match> {
  for (const { pattern, ...kind } of TOKEN_FORMATS) {
    for (const { 1: value = "", index: at } of text.matchAll(pattern)) {
      if (!isPlaceholderToken(value)) yield { ...kind, severity: "hard", at };
    }
  }
  for (const { pattern, ...kind } of CREDENTIAL_PLACES) {
    for (const { 0: whole, 1: value = "", index: at } of text.matchAll(pattern)) {
      if (isPlaceholder(value) || namesCredential(value)) continue;
      const hostAt = at + whole.length - 1;
      const isDefault = kind.rule === "connection-string" && isLocalDefault(value, text.slice(hostAt, hostAt + 30));
      yield isDefault ? { ...LOCAL_DEFAULT, at } : { ...kind, severity: "hard", at };
    }
  }
  yield* matchAssignments(text);
  yield* matchRandomWords(text);
  const at = text.search(INTERNAL_ADDRESS);
  if (at >= 0) yield { rule: "internal-address", what: "an internal network address", severity: "soft", at };
}

function* matchAssignments(text: string): Generator<Match> {
  for (const match of text.matchAll(ASSIGNMENT)) {
    const [head, name = "", operator, , quoted, bare = "", lineEnd] = match;
    const value = quoted ?? bare.replace(/[.)}\]]+$/, (tail) => (tail === "..." ? tail : ""));
    if (operator === " is " && !/\d/.test(value)) continue;
    const tight = head === `${name}=` && text[match.index + head.length] !== " ";
    if (operator === "=" && head === `${name}=` && !tight) continue;
    const standsAlone = tight || lineEnd !== undefined;
    const kind = assignedSecret({ name, value, literal: quoted !== undefined, standsAlone });
    if (kind) yield assigned(kind, value, match.index);
  }
}

function assigned(kind: keyof typeof ASSIGNED, value: string, at: number): Match {
  return isLocalDefault(value) ? { ...LOCAL_DEFAULT, at } : { ...ASSIGNED[kind], severity: "hard", at };
}

function* matchRandomWords(text: string): Generator<Match> {
  for (const { 0: word, index: at } of text.matchAll(LONG_WORD)) {
    if (isPublicIdentifier(word) || !looksRandom(word)) continue;
    const named = CREDENTIAL_CONTEXT.test(text.slice(Math.max(0, at - 40), at));
    const what = named ? "a random string that is called a credential" : "a random string that might be a credential";
    yield { rule: "high-entropy", what, severity: named ? "hard" : "soft", at };
  }
}

function* report(text: string, place: string[], matches: Iterable<Match>): Generator<Finding> {
  const seen = new Set<string>();
  for (const { rule, what, severity, at } of matches) {
    if (seen.has(rule + severity)) continue;
    seen.add(rule + severity);
    const path = place.join(".");
    const line = text.slice(0, at).split("\n").length;
    yield { rule, severity, path, line, message: `Found ${what} ${path ? `in ${path}, ` : "on "}line ${line}.` };
  }
}
