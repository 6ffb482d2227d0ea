import type { Author } from "../../../client/index.ts";
import type { Artifact, ArtifactContent, ArtifactSummary } from "../../../protocol/artifacts.ts";

type View = Record<string, unknown>;

export function summaryView({ id, kind, title, state, version, status, lastChange }: ArtifactSummary): View {
  return { id, kind, title, state, version, status, lastChange: `${named(lastChange.by)}: ${lastChange.summary}` };
}

/** An artifact as the model reads it: people by their handles, and nothing that only a screen needs. */
export function wholeView(artifact: Artifact): View {
  return { ...summaryView(artifact), ...contentView(artifact.content) };
}

function contentView(content: ArtifactContent): View {
  switch (content.kind) {
    case "chess": {
      const { white, black, fen, legalMoves, drawOfferedBy, pgn } = content;
      const seats = { white: white && named(white), black: black && named(black) };
      return { ...seats, fen, legalMoves: legalMoves.map(({ san }) => san).join(" "), drawOfferedBy, pgn };
    }
    case "form": {
      const { description, fields, responses } = content;
      return { description, fields, responses: responses.map(({ by, values }) => ({ by: named(by), values })) };
    }
    case "images":
      return {
        images: content.images.map(({ id, attachment, caption, by, comments }) => ({
          imageId: id,
          attachment: { id: attachment.id, name: attachment.name },
          caption,
          by: named(by),
          comments: comments.map(({ id, x, y, text, by }) => ({ commentId: id, x, y, text, by: named(by) })),
        })),
      };
  }
}

function named({ handle }: Author): string {
  return `@${handle}`;
}
