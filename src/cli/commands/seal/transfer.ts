import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { DidSchema, TypeNameSchema } from "../../../seal/envelope/envelope.ts";
import { hashField } from "../../../seal/mcp/entry.ts";
import type { SealSession } from "../../../seal/session/session.ts";
import { exportLines, exportToFile } from "../../../seal/transfer/export.ts";
import { type Fault, importDocuments, verifyDocuments } from "../../../seal/transfer/import.ts";
import { markdownFilesAt } from "../../../seal/transfer/markdown-files.ts";
import { parseWith } from "../../parse-with.ts";
import { printable } from "./present.ts";

const FILE = "signed documents as JSON or JSON Lines; - is stdin";
const hash = hashField("");

export function defineTransfer(parent: Command, session: () => Promise<SealSession>): void {
  parent
    .command("verify")
    .summary("Check hashes and signatures")
    .description("Check documents' hashes and signatures. A file needs no mirror and no key.")
    .argument("<file-or-hash>", FILE)
    .option("--json", "print the result as JSON")
    .action(async (source: string, { json }: { json?: boolean }) => {
      const wanted = hash.safeParse(source).data;
      if (wanted) await (await session()).mirror.document(wanted);
      const { verified, faults } = wanted ? { verified: 1, faults: [] } : await verifyDocuments(source);
      const summary = `${counted(verified)} verified${faults[0] ? `, ${faults.length} failed` : ""}.`;
      report(json ? JSON.stringify({ valid: faults.length === 0, verified, faults }) : summary, faults);
    });

  parent
    .command("export")
    .summary("Write signed documents as JSON Lines")
    .description("Write signed documents as JSON Lines, in order of arrival. Keys are never exported.")
    .argument("[file]", "where to write; by default stdout")
    .option("--hash <hash>", "just this document", parseWith(hash))
    .option("--type <type>", "only this type", parseWith(TypeNameSchema))
    .option("--author <did>", "only this author's", parseWith(DidSchema))
    .option("--json", "with a file, print the count as JSON")
    .action(async (file: string | undefined, { json, ...selection }: { json?: boolean }) => {
      const damaged: string[] = [];
      const lines = exportLines((await session()).mirror, selection, (hash) => {
        damaged.push(hash);
        console.error(`Skipped ${hash}: the mirror's copy is damaged.`);
        process.exitCode = 1;
      });
      if (!file || file === "-") return pipeline(lines, process.stdout, { end: false }).catch(unlessReaderLeft);
      const exported = await exportToFile(lines, file);
      console.log(
        json
          ? JSON.stringify({ exported, file, damaged: damaged[0] && damaged })
          : `Wrote ${counted(exported)} to ${file}.`,
      );
    });

  parent
    .command("import")
    .summary("Publish Markdown as lessons, or documents that are already signed")
    .description(
      "Publish a lesson for each section of Markdown, or verify, scan and publish signed documents. It is safe to repeat.",
    )
    .argument("<file>", `a Markdown file, a folder of them, or ${FILE}`)
    .option("--general", "the Markdown's lessons hold beyond this repository")
    .option("--json", "print the result as JSON")
    .action(async (file: string, { json, general = false }: { json?: boolean; general?: boolean }) => {
      const markdown = await markdownFilesAt(file);
      const seal = await session();
      if (markdown) return importLessons(seal, markdown, general, json);
      await seal.destination.bind?.((await seal.identity()).current);
      const result = await importDocuments(seal.mirror, file);
      const { imported, alreadyHeld, deleted, faults } = result;
      const summary = `Imported ${counted(imported)}: ${alreadyHeld} already held, ${deleted} deleted, ${faults.length} refused.`;
      report(json ? JSON.stringify(result) : summary, faults);
    });
}

async function importLessons(seal: SealSession, files: string[], general: boolean, json = false): Promise<void> {
  const { importMarkdown } = await import("../../../seal/transfer/import-markdown.ts");
  const result = await importMarkdown(seal, files, general);
  const { imported, replaced, alreadyHeld, repositories, warnings, faults } = result;
  for (const { place, message } of warnings) console.error(printable(`Warning: ${place}: ${message}`));
  const origin = repositories[0] ? ` for ${repositories.join(", ")}` : "";
  const summary = `Imported ${counted(imported, "lesson")}${origin}: ${replaced} replaced, ${alreadyHeld} already held, ${faults.length} refused.`;
  report(json ? JSON.stringify(result) : summary, faults, faults.length);
}

function report(summary: string, faults: Fault[], most = 20): void {
  const shown = faults.filter(({ code }, at) => at < most || code === "too_many_faults");
  for (const { place, message } of shown) console.error(printable(`${place}: ${message}`));
  console.log(summary);
  if (faults.length > 0) process.exitCode = 1;
}

function unlessReaderLeft(error: NodeJS.ErrnoException): void {
  if (error.code !== "EPIPE") throw error;
}

function counted(count: number, noun = "document"): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
