import { ChessKnight, ClipboardList, Images, type LucideIcon, Shapes } from "lucide-react";
import type { ReactNode } from "react";
import type { Artifact, ArtifactKind, ArtifactSummary } from "../../protocol/artifacts.ts";

export const KINDS: Record<ArtifactKind, { name: string; purpose: string; icon: LucideIcon }> = {
  chess: { name: "Chess board", purpose: "Play a person or an agent", icon: ChessKnight },
  form: { name: "Form", purpose: "One response from each member", icon: ClipboardList },
  images: { name: "Image board", purpose: "Captions and pinned comments", icon: Images },
};

/** What the view of each kind is given. */
export interface ViewProps<Content> {
  artifact: Artifact;
  content: Content;
  /** It is closed, or an earlier version. */
  readOnly: boolean;
}

export function KindIcon({ kind }: { kind: ArtifactKind | undefined }): ReactNode {
  const Icon = kind ? KINDS[kind].icon : Shapes;
  return (
    <span className="grid size-9 shrink-0 place-items-center rounded-lg bg-accent-soft text-accent-ink">
      <Icon className="size-5" />
    </span>
  );
}

export function standing({ state, status }: ArtifactSummary): string {
  return state === "closed" ? `Closed · ${status}` : status;
}

export function cannotPlay(name: string): string {
  return `${name} cannot move until its host runs with --shared-work.`;
}
