import { useInfiniteQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { artifactSummary } from "../../protocol/artifact-summary.ts";
import type { ArtifactKind } from "../../protocol/artifacts.ts";
import { Panel } from "../ui/screen.tsx";
import { cardClass, RowContent, Rows, rowClass, Section } from "../ui/section.tsx";
import { Time } from "../ui/time.tsx";
import { KINDS, KindIcon, standing } from "./kinds.tsx";
import { NewArtifact } from "./new-artifact.tsx";
import { PagedRows } from "./paged-rows.tsx";
import { artifactsQuery } from "./queries.ts";

export function WorkPanel(): ReactNode {
  const { roomId } = useParams({ from: "/app/rooms/$roomId" });
  const artifacts = useInfiniteQuery(artifactsQuery(roomId));
  const [starting, setStarting] = useState<ArtifactKind>();
  const nothing = <p className={clsx(cardClass, "px-4 py-3 text-muted")}>Nothing yet. Start something above.</p>;
  return (
    <Panel title="Shared work">
      <Section title="Start">
        <Rows>
          {artifactSummary.shape.kind.options.map((kind) => (
            <li key={kind}>
              <button
                type="button"
                onClick={() => setStarting(kind)}
                className={clsx(rowClass, "w-full text-left hover:bg-sunken")}
              >
                <RowContent leading={<KindIcon kind={kind} />} title={KINDS[kind].name} detail={KINDS[kind].purpose}>
                  <Plus className="size-5 text-muted" />
                </RowContent>
              </button>
            </li>
          ))}
        </Rows>
      </Section>
      <Section title="In this room">
        <PagedRows query={artifacts} keyOf={({ id }) => id} empty={nothing}>
          {(each) => (
            <Link
              to="/rooms/$roomId/work/$artifactId"
              params={{ roomId, artifactId: each.id }}
              className={clsx(rowClass, "hover:bg-sunken")}
            >
              <RowContent leading={<KindIcon kind={each.kind} />} title={each.title} detail={standing(each)}>
                <Time at={each.lastChange.at} className="text-muted text-xs" />
              </RowContent>
            </Link>
          )}
        </PagedRows>
      </Section>
      {starting && <NewArtifact roomId={roomId} kind={starting} onClose={() => setStarting(undefined)} />}
    </Panel>
  );
}
