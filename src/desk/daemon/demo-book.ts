import { statSync } from "node:fs";
import { resolve } from "node:path";

export const DEMO_BOOK_CHANGED = "demo_book_changed";

/** The file that CANARY_DEMO_BOOK names. Its stamp changes when it is edited. */
export function demoBookOf({
  CANARY_DEMO_BOOK: named,
}: NodeJS.ProcessEnv): { path: string; stamp: string } | undefined {
  if (!named) return undefined;
  const path = resolve(named);
  return { path, stamp: `${statSync(path, { throwIfNoEntry: false })?.ctimeMs} ${path}` };
}
