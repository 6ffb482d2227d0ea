import { z } from "zod";
import type { Draft } from "../envelope/envelope.ts";

export const MAX_QUESTIONS = 10;
export const MAX_FILES = 20;

/** A host and a path, such as `github.com/acme/shop`. */
export const RepositorySchema = z
  .string()
  .max(200)
  .regex(/^[^\s\p{C}/@]+\/[^\s\p{C}]+$/u, "Use a host and a path, such as github.com/acme/shop.");

export const QuestionsSchema = z.array(z.string().trim().min(1).max(300)).max(MAX_QUESTIONS);

const LessonFields = z.object({
  /** Where it was learned. Without one, a lesson holds everywhere. */
  repository: RepositorySchema.optional().catch(undefined),
  /** The files that it names and that were there when it was written, from the repository's root. */
  files: z.array(z.string()).max(MAX_FILES).optional().catch(undefined),
  /** Questions that should find it. */
  questions: QuestionsSchema.optional().catch(undefined),
});

/** Any payload may hold these names. One that holds something else under them is still a valid document. */
export function lessonFields({ payload }: Draft): z.infer<typeof LessonFields> {
  return LessonFields.parse(payload);
}

/** What a worker adds to an outcome when it ran a repository's checks. */
const CheckEvidence = z.object({ checks: z.array(z.object({ name: z.string(), verdict: z.string() })).min(1) });

export function checksIn(evidence: unknown): { name: string; verdict: string }[] | undefined {
  return CheckEvidence.safeParse(evidence).data?.checks;
}
