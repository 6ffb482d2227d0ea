import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { KindIcon, standing } from "./kinds.tsx";
import { artifactQuery } from "./queries.ts";

/** Stands for an artifact in a message, and in the composer. */
export default function ArtifactChip(params: { roomId: string; artifactId: string }): ReactNode {
  const { data: artifact, error } = useQuery(artifactQuery(params.roomId, params.artifactId));
  return (
    <Link
      to="/rooms/$roomId/work/$artifactId"
      params={params}
      className="flex w-60 max-w-full items-center gap-2.5 rounded-xl border bg-surface p-2 text-left text-ink hover:bg-sunken"
    >
      <KindIcon kind={artifact?.kind} />
      <span className="min-w-0">
        <span className="block truncate font-medium text-sm">{artifact?.title ?? "Shared work"}</span>
        <span className="block truncate text-muted text-xs">
          {artifact ? standing(artifact) : error ? "Did not load" : "Loading…"}
        </span>
      </span>
    </Link>
  );
}
