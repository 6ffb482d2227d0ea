import { realpath } from "node:fs/promises";
import { basename, dirname, relative } from "node:path";
import { noteDraft } from "../documents/note.ts";
import { clip } from "../documents/text.ts";
import { canonicalJson } from "../envelope/canonical.ts";
import type { Draft, Envelope } from "../envelope/envelope.ts";
import { nodePrimitives } from "../envelope/node-primitives.ts";
import { publishDocument } from "../fetch/fetching.ts";
import { scanForSecrets } from "../scanner/scanner.ts";
import { isTransient, SealError } from "../seal-error.ts";
import { checkoutAt, learnedIn } from "../session/checkout.ts";
import type { SealSession } from "../session/session.ts";
import type { Fault } from "./import.ts";
import { readMarkdownFile } from "./markdown-files.ts";
import { readMarkdown } from "./markdown-sections.ts";

export interface MarkdownImport {
  imported: number;
  /** Sections that have changed, whose new text replaces the old. */
  replaced: number;
  alreadyHeld: number;
  /** Where the lessons belong. General ones add none. */
  repositories: string[];
  warnings: Fault[];
  faults: Fault[];
}

interface Lesson {
  place: string;
  draft: Draft;
}

/** Publishes a lesson for each section. One that is refused holds up no other, and a repeat sends only what changed. */
export async function importMarkdown(seal: SealSession, files: string[], general: boolean): Promise<MarkdownImport> {
  const result: MarkdownImport = {
    imported: 0,
    replaced: 0,
    alreadyHeld: 0,
    repositories: [],
    warnings: [],
    faults: [],
  };
  const keypair = await seal.signingKey();
  const held = await importedEarlier(seal);

  async function publish({ place, draft }: Lesson): Promise<void> {
    const { sectionId, repository } = draft.payload;
    const earlier = held.get(sectionId);
    if (earlier && contentOf(earlier) === contentOf(draft)) result.alreadyHeld++;
    else {
      const citations = earlier && [{ hash: earlier.hash, stance: "supersedes" }];
      const lesson = { ...draft, author: seal.author, payload: { ...draft.payload, citations } };
      const { envelope, warnings } = await publishDocument(seal.mirror, lesson, keypair);
      held.set(sectionId, envelope);
      result[earlier ? "replaced" : "imported"]++;
      result.warnings.push(...warnings.slice(0, 3).map(({ rule, message }) => ({ place, code: rule, message })));
    }
    if (typeof repository === "string" && !result.repositories.includes(repository))
      result.repositories.push(repository);
  }

  let place = "";
  const refuse = (error: unknown): undefined => {
    if (!(error instanceof SealError) || isTransient(error)) throw error;
    result.faults.push({ place, code: error.code, message: error.message });
  };
  try {
    for (const file of files) {
      place = file;
      const lessons = await lessonsIn(file, seal, general).catch(refuse);
      if (lessons?.length === 0) result.warnings.push({ place, code: "empty_file", message: "It holds no text." });
      for (const lesson of lessons ?? []) {
        place = lesson.place;
        await publish(lesson).catch(refuse);
      }
    }
  } catch (error) {
    if (!(error instanceof SealError)) throw error;
    const message = `${error.message} The import stopped here. Run it again to go on.`;
    result.faults.push({ place, code: error.code, message });
  }
  return result;
}

/** The latest lesson from each section, by its `sectionId`. */
async function importedEarlier(seal: SealSession): Promise<Map<unknown, Envelope>> {
  const held = new Map<unknown, Envelope>();
  const author = (await seal.dids()).slice(0, 100);
  for await (const { envelope } of seal.mirror.everything({ type: "knowledge", author })) {
    if (envelope.payload.sectionId) held.set(envelope.payload.sectionId, envelope);
  }
  return held;
}

function contentOf({ payload }: Draft): string {
  return canonicalJson({ ...payload, files: undefined, citations: undefined });
}

/** They belong to the repository that holds the file, or else to the one where the import is run. */
async function lessonsIn(file: string, seal: SealSession, general: boolean): Promise<Lesson[]> {
  const { frontMatter, sections } = readMarkdown(await readMarkdownFile(file));
  const { title, name, tags, questions, repository, general: markedGeneral, ...metadata } = frontMatter;
  const path = await realpath(file);
  const home = await checkoutAt(dirname(path));
  const checkout = general || markedGeneral || repository ? undefined : (home ?? (await seal.checkout()));
  const source = home ? relative(home.root, path) : basename(path);
  const occurrences = new Map<string, number>();

  return sections.map(({ headings, text, line }) => {
    const heading = headings.at(-1) ?? title ?? name;
    const note = noteDraft(heading ? `${heading}\n\n${text}` : text);
    const key = headings.join("\n");
    occurrences.set(key, (occurrences.get(key) ?? 0) + 1);
    const identity = [home?.repository ?? path, source, key, occurrences.get(key)];
    const payload = {
      ...note.payload,
      subject: [title ?? name ?? [], headings.slice(0, -1)].flat().join(" > ") || note.payload.subject,
      tags: tags ?? note.payload.tags,
      questions,
      repository: general ? undefined : repository,
      metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
      source,
      sectionId: nodePrimitives.sha256Hex(canonicalJson(identity)).slice(0, 32),
    };
    const named = heading && !scanForSecrets(heading).blocked ? ` (${clip(heading, 60)})` : "";
    return { place: `${file}, line ${line}${named}`, draft: learnedIn(checkout, { ...note, payload }) };
  });
}
