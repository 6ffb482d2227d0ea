import { CsvError, parse } from "csv-parse/sync";
import { groupBy, unique } from "../collections.ts";
import { attributesOf, attributeValue, isHeader, sectionCoded, sectionWith } from "./flex-columns.ts";
import { type Attributes, flexDate, flexText, invalidStatement, type Node } from "./flex-values.ts";
import { SECTIONS, type SectionName } from "./sections.ts";

/** A header and the rows under it. `account` is the one whose records it stands between, where the file has those. */
interface Table {
  section: SectionName | undefined;
  account: string | undefined;
  columns: (string | undefined)[];
  rows: Attributes[];
}

type Period = Pick<Attributes, "fromDate" | "toDate">;

const SEPARATORS = [",", ";", "\t", "|"];
/** A sum that was added in a spreadsheet. */
const TOTAL = /^(sub|grand )?totals?:?$/i;
/** Sections that are true of every account. */
const SHARED: SectionName[] = ["ConversionRates", "SecuritiesInfo"];

/** Gives a CSV statement the shape of its XML. Header and trailer records, and section codes, may be there or not. */
export function csvStatements(text: string): Node[] {
  const { tables, period } = tablesIn(text);
  const known = tables.filter(({ section }) => section);
  if (known.length === 0) {
    throw invalidStatement("This is neither Flex XML nor Flex CSV with column headers. Use an Activity Flex query.");
  }
  const ownerOf = (row: Attributes, table: Table): string | undefined => flexText(row.accountId) ?? table.account;
  const owners = tables.flatMap((table) => [table.account, ...table.rows.map((row) => ownerOf(row, table))]);
  const accounts = unique(owners.filter((owner) => owner !== undefined));
  if (accounts.length === 0) throw invalidStatement("The file names no account. Add Account ID to the query's fields.");
  const dates = period ?? periodOf(known);
  return accounts.map((accountId) => {
    const own = known.filter(
      ({ account }) => (account ?? accountId) === accountId || !accounts.includes(account ?? ""),
    );
    const sections = [...groupBy(own, ({ section }) => section as SectionName)].map(([name, parts]) => {
      const rows = parts.flatMap((table) =>
        table.rows.filter((row) => {
          const owner = ownerOf(row, table);
          if (owner || accounts.length === 1 || SHARED.includes(name)) return (owner ?? accountId) === accountId;
          throw invalidStatement(`Rows of ${name} do not say whose they are. Add Account ID to that section's fields.`);
        }),
      );
      return [name, [rows.length === 0 ? {} : { [SECTIONS[name].tag]: rows.map(($) => ({ $ })) }]];
    });
    return { ...Object.fromEntries(sections), $: { accountId, ...dates } };
  });
}

function tablesIn(text: string): { tables: Table[]; period: Period | undefined } {
  const tables: Table[] = [];
  let period: Period | undefined;
  let account: string | undefined;
  let code: string | undefined;
  let table: Table | undefined;
  let isOpen = false;
  eachRecord(text, (record, line) => {
    const [first = "", second = "", , , fromDate, toDate] = record;
    const marker = first.toUpperCase();
    if (second === "Header" && marker === "STATEMENT") {
      throw invalidStatement("This is an Activity Statement, which lacks what Edge needs. Run an Activity Flex query.");
    }
    if (/^[BE]O[FAS]$/.test(marker) && !(table && isRowOf(table, record))) {
      if (marker === "BOF" && fromDate && toDate) period = { fromDate, toDate };
      if (marker.endsWith("F")) isOpen = marker === "BOF";
      if (marker === "BOF" || marker === "BOA") account = second;
      code = marker === "BOS" ? second : undefined;
      table = undefined;
      return;
    }
    const isLabelled = (marker === "HEADER" || marker === "DATA") && /^[A-Z]{4}$/i.test(second);
    const isMessage = marker === "MSG" && record.filter(Boolean).length === 2;
    const cells = isLabelled ? record.slice(2) : record;
    if (isLabelled ? marker === "HEADER" : isHeader(cells)) {
      const names = cells.slice(0, cells.findLastIndex(Boolean) + 1);
      const coded = isLabelled ? second : code;
      const section = sectionCoded(coded ?? "") ?? sectionWith(names);
      table = { section, account, columns: attributesOf(names, section), rows: [] };
      tables.push(table);
    } else if (table?.section && !isMessage && !TOTAL.test(record.find(Boolean) ?? "")) {
      const { columns, rows } = table;
      if (cells.length < columns.length || cells.slice(columns.length).some(Boolean)) {
        throw invalidStatement(`Line ${line} has ${cells.length} values under ${columns.length} headers.`);
      }
      rows.push(
        Object.fromEntries(
          columns.flatMap((name, index) => (name ? [[name, attributeValue(name, cells[index])]] : [])),
        ),
      );
    }
  });
  if (isOpen) throw invalidStatement("The file is cut short: it has no EOF record. Download it again.");
  return { tables, period };
}

/** EOS is a ticker too. */
function isRowOf({ columns }: Table, record: string[]): boolean {
  return columns[0] === "symbol" && record.length === columns.length && !sectionCoded(record[1] ?? "");
}

function eachRecord(text: string, read: (record: string[], line: number) => void): void {
  const lines = text.slice(0, 100_000).split(/[\r\n]+/);
  const delimiter = SEPARATORS.find((separator) => lines.some((line) => isHeader(line.split(separator))));
  if (!delimiter) return;
  try {
    parse(text, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      trim: true,
      relax_column_count: true,
      relax_quotes: true,
      skip_records_with_empty_values: true,
      on_record: (record: string[], { lines }) => void read(record, lines),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw invalidStatement(`The CSV is broken or cut short (line ${error.lines}). Download it again.`);
  }
}

/** With no header record, the period is as long as the rows prove. The first equity is that of the day before it. */
function periodOf(tables: Table[]): Period {
  const dates = tables.flatMap(({ section, rows }) => {
    const own = rows.flatMap((row) => {
      const date = [row.reportDate, row.tradeDate, row.dateTime, row.date].find((sent) => flexText(sent));
      return flexDate(date) ?? [];
    });
    return section === "EquitySummaryInBase" && own.length > 1 ? own.sort().slice(1) : own;
  });
  return { fromDate: dates.sort()[0], toDate: dates.at(-1) };
}
