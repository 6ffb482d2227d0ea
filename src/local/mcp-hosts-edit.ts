import { isUtf8 } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import { applyEdits, type FormattingOptions, modify, type ParseError, parse } from "jsonc-parser";
import { z } from "zod";

export type McpServers = Record<string, { command: string; args: string[]; env?: Record<string, string> }>;

export interface ConfigFormat {
  /** The top-level key that lists the servers. */
  section: string;
  /** And trailing commas. */
  allowsComments: boolean;
}

const BYTE_ORDER_MARK = "\uFEFF";
/** A flag that Canon writes as `--name=value` gives way to one that the entry already has. */
const DEFAULT_FLAG = /^--[\w-]+=/;
const JsonObject = z.record(z.string(), z.unknown());
const LocalServer = z.looseObject({
  command: z.string(),
  args: z.array(z.string()).catch([]),
  env: z.record(z.string(), z.string()).optional().catch(undefined),
});

/**
 * A host's file with these servers in it, or `undefined` if they already are. The rest of the text is left as it was,
 * and so is what the person added to an earlier entry.
 */
export function withServers(
  bytes: Buffer,
  servers: McpServers,
  format: ConfigFormat,
  path: string,
): string | undefined {
  const refuse = (fault: string): never => {
    throw new Error(`${path} ${fault}. Nothing was changed. Mend it, and run this again.`);
  };
  if (!isUtf8(bytes)) refuse("is not UTF-8 text");
  const whole = bytes.toString();
  const mark = whole.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const original = whole.slice(mark.length);
  const formattingOptions = styleOf(original);
  const listed = (text: string): Record<string, unknown> => serversIn(text, format, refuse);

  let text = parse(original) === undefined ? withEmptyObject(original, formattingOptions) : original;
  for (const [name, server] of Object.entries(servers)) {
    const earlier = listed(text)[name];
    const entry = withAdditions(server, earlier);
    if (isDeepStrictEqual(earlier, entry)) continue;
    text = applyEdits(text, modify(text, [format.section, name], entry, { formattingOptions }));
    // The edit goes to the first of two equal keys, and hosts read the last.
    if (!isDeepStrictEqual(listed(text)[name], entry)) refuse(`has "${format.section}" or "${name}" twice`);
  }
  return text === original ? undefined : mark + text;
}

/** Keeps the earlier entry's other keys, its variables, and the flags that followed the same subcommand. */
function withAdditions(server: McpServers[string], earlier: unknown): object {
  const { args = [], env: earlierEnv, ...keys } = LocalServer.safeParse(earlier).data ?? {};
  const subcommand = server.args.filter((arg) => !DEFAULT_FLAG.test(arg));
  const isSameSubcommand = isDeepStrictEqual(args.slice(1, subcommand.length), subcommand.slice(1));
  const flags = isSameSubcommand ? args.slice(subcommand.length) : [];
  const nameOf = (flag: string): string => flag.replace(/=.*/s, "");
  const ours = server.args.filter((arg) => !DEFAULT_FLAG.test(arg) || !flags.map(nameOf).includes(nameOf(arg)));
  const env = (earlierEnv || server.env) && { ...earlierEnv, ...server.env };
  return { ...keys, command: server.command, args: [...ours, ...flags], ...(env && { env }) };
}

function serversIn(
  text: string,
  { section, allowsComments }: ConfigFormat,
  refuse: (fault: string) => never,
): Record<string, unknown> {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { disallowComments: !allowsComments, allowTrailingComma: allowsComments });
  if (errors[0]) refuse(`is not valid JSON (line ${text.slice(0, errors[0].offset).split("\n").length})`);
  const { [section]: servers = {} } = JsonObject.safeParse(value).data ?? refuse("does not hold a JSON object");
  return JsonObject.safeParse(servers).data ?? refuse(`has a "${section}" that is not an object`);
}

/** For a file that is blank or holds only comments. */
function withEmptyObject(text: string, { eol }: FormattingOptions): string {
  return `${text.trim() && text.trimEnd() + eol}{}${eol}`;
}

function styleOf(text: string): FormattingOptions {
  const indent = /^([ \t]+)"/m.exec(text)?.[1] ?? "  ";
  return { eol: text.includes("\r\n") ? "\r\n" : "\n", insertSpaces: !indent.includes("\t"), tabSize: indent.length };
}
