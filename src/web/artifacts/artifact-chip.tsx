import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { buttonClass } from "../ui/button.tsx";

/** Stands for an artifact in a message, and in the composer. */
export default function ArtifactChip({ roomId }: { roomId: string; artifactId: string }): ReactNode {
  return (
    <Link to="/rooms/$roomId/work" params={{ roomId }} className={buttonClass()}>
      Shared work
    </Link>
  );
}
