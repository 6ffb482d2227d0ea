import { type HttpError, invalid } from "../../http/http-error.ts";
import type { Author } from "../../protocol/accounts.ts";
import type { ArtifactChange } from "../../protocol/artifacts.ts";

/** Who makes a change, and when. The rules of each kind are pure functions of this, the content and the change. */
export interface Occasion {
  by: Author;
  at: string;
  /** The version that the change makes. */
  version: number;
  /** The id of whoever made the artifact. */
  makerId: string;
}

export interface Changed<Content> {
  content: Content;
  /** For the history: "Played e4". */
  summary: string;
}

export function wrongKind({ action }: ArtifactChange, what: string, actions: string): HttpError {
  return invalid(`${action} does not apply to ${what}, which takes ${actions}.`);
}

export function counted(count: number, noun: string): string {
  return `${count === 0 ? "No" : count} ${noun}${count === 1 ? "" : "s"}`;
}
