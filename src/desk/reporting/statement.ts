import { XMLParser, XMLValidator } from "fast-xml-parser";
import type { IsoDate } from "../../calendar/dates.ts";
import { mapValues } from "../collections.ts";
import { csvStatements } from "./flex-csv.ts";
import { type Attributes, flexDate, flexText, invalidStatement, type Node } from "./flex-values.ts";
import { type Ledger, SECTION_NAMES, SECTIONS, type SectionName } from "./sections.ts";

export interface SectionState {
  /** An absent section was not asked for. An empty one was, and nothing happened. */
  state: "absent" | "empty" | "present";
  missing_fields: string[];
}

/** What one statement says that it covers. */
export interface Extent {
  account: string;
  from: IsoDate;
  to: IsoDate;
  sections: Record<SectionName, SectionState>;
}

export interface Statement extends Extent {
  ledger: Ledger;
}

export const MAX_STATEMENT_BYTES = 64 * 1024 * 1024;

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "",
  attributesGroupName: "$",
  alwaysCreateTextNode: true,
  htmlEntities: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

/** Reads a Flex file, XML or CSV: one statement for each account in it. A file with any fault is refused whole. */
export function parseStatements(text: string): Statement[] {
  const content = text.trim();
  if (!content) throw invalidStatement("The file is empty. Download it again.");
  if (content.includes("\0")) throw invalidStatement("This is not UTF-8 text. Save it as CSV UTF-8, or use the XML.");
  const statements = content.startsWith("<") ? xmlStatements(content) : csvStatements(text);
  if (statements.length === 0) throw invalidStatement("This holds no Flex statement. Use an Activity Flex query.");
  return statements.map(statementFrom);
}

function xmlStatements(xml: string): Node[] {
  if (/<!(DOCTYPE|ENTITY)/i.test(xml))
    throw invalidStatement("This has a document type, which a Flex statement never has.");
  const fault = XMLValidator.validate(xml);
  if (fault !== true)
    throw invalidStatement(`The XML is broken or cut short (line ${fault.err.line}). Download it again.`);
  const root = parser.parse(xml) as Node;
  return root.FlexQueryResponse?.[0]?.FlexStatements?.[0]?.FlexStatement ?? root.FlexStatement ?? loneSection(root);
}

/** A section saved by itself. Its rows say whose it is and what it covers. */
function loneSection(root: Node): Node[] {
  const rows = SECTION_NAMES.flatMap((name) => root[name]?.[0]?.[SECTIONS[name].tag] ?? []).map(({ $ = {} }) => $);
  const dates = rows.flatMap(({ reportDate }) => flexDate(reportDate) ?? []).sort();
  if (dates.length === 0 || rows.some(({ accountId }) => accountId !== rows[0]?.accountId)) return [];
  return [Object.assign(root, { $: { accountId: rows[0]?.accountId, fromDate: dates[0], toDate: dates.at(-1) } })];
}

function statementFrom(node: Node): Statement {
  const account = flexText(node.$?.accountId);
  const [from, to] = [flexDate(node.$?.fromDate), flexDate(node.$?.toDate)];
  if (!account || !from || !to) throw invalidStatement("A statement lacks its account or its dates.");
  const found = mapValues(SECTIONS, (_, name) => rowsOf(node, name));
  return {
    account,
    from,
    to,
    sections: mapValues(
      found,
      (rows, name): SectionState => ({
        state: !rows ? "absent" : rows.length === 0 ? "empty" : "present",
        missing_fields: SECTIONS[name].needs
          .split(" ")
          .filter((field) => rows?.some((row) => field.split("|").every((key) => row[key] === undefined))),
      }),
    ),
    ledger: mapValues(found, (rows, name) => (rows ?? []).map((row) => SECTIONS[name].read(row))) as Ledger,
  };
}

/** The rows at one level of detail. A section with only other levels, such as orders for executions, is as good as absent. */
function rowsOf(statement: Node, name: SectionName): Attributes[] | undefined {
  const { tag, levels } = SECTIONS[name];
  const section = statement[name]?.[0];
  if (!section) return undefined;
  const rows = (section[tag] ?? []).map(({ $ = {} }) => $);
  if (!levels) return rows;
  const hasAnyRow = Object.values(section).some(Array.isArray);
  const byLevel = levels.map((level) =>
    rows.filter(({ levelOfDetail }) => (flexText(levelOfDetail) ?? level) === level),
  );
  return byLevel.find((chosen) => chosen.length > 0) ?? (hasAnyRow ? undefined : []);
}
