import { commandHint, shellQuote } from "../local/command-hint.ts";

/** The command that prints a sign-in link. A database URL may hold a password, and then it is named, not repeated. */
export function linkHint(handle: string, { databaseUrl }: { databaseUrl?: string }, env = process.env): string {
  if (!databaseUrl) return commandHint(`hub link ${handle}`, env);
  const hasPassword = /^[^/]*\/\/[^/]*:[^/]*@|password=/.test(databaseUrl);
  const database = hasPassword ? '"$CANON_DATABASE_URL"' : shellQuote(databaseUrl);
  const note = hasPassword && !env.CANON_DATABASE_URL ? "  # with that variable set to this hub's database" : "";
  return commandHint(`hub link ${handle} --database-url ${database}${note}`, env);
}
