import { readFile, stat } from "node:fs/promises";
import { ToolError } from "../../tools/tool.ts";
import { mapValues, unique } from "../collections.ts";
import type { DeskDatabase } from "../daemon/database.ts";
import { sum } from "../numbers.ts";
import { type Span, spansOf } from "./extents.ts";
import { invalidStatement } from "./flex-values.ts";
import { SECTIONS, type SectionName } from "./sections.ts";
import { MAX_STATEMENT_BYTES, parseStatements } from "./statement.ts";
import { storeStatements } from "./statement-store.ts";

export interface Imported {
  /** In the file, whether or not they were known. */
  executions: number;
  accounts: string[];
  coverage: Span[];
  rows: Record<SectionName, number>;
  /** Rows that were new, or added to what was known. */
  changed: number;
}

export async function importStatementFile(database: DeskDatabase, path: string, now: Date): Promise<Imported> {
  const file = await stat(path).catch(() => undefined);
  if (!file?.isFile()) throw new ToolError("file_not_found", `There is no file ${path}.`);
  if (file.size > MAX_STATEMENT_BYTES) throw invalidStatement("The file is over 64 MiB. Download shorter periods.");
  const statements = parseStatements(new TextDecoder().decode(await readFile(path)));
  const rows = mapValues(SECTIONS, (_, name) => sum(statements.map(({ ledger }) => ledger[name].length)));
  return {
    executions: rows.Trades,
    accounts: unique(statements.map(({ account }) => account)),
    coverage: spansOf(statements),
    rows,
    changed: await storeStatements(database, statements, now),
  };
}
