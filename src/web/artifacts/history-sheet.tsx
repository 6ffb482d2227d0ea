import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { Artifact } from "../../protocol/artifacts.ts";
import { Name } from "../ui/avatar.tsx";
import { RowContent, rowClass } from "../ui/section.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Time } from "../ui/time.tsx";
import { PagedRows } from "./paged-rows.tsx";
import { versionsQuery } from "./queries.ts";

export function HistorySheet({ artifact, onClose }: { artifact: Artifact; onClose(): void }): ReactNode {
  const versions = useInfiniteQuery(versionsQuery(artifact));
  const latest = versions.data?.pages[0]?.items[0]?.version;
  return (
    <Sheet title="History" onClose={onClose}>
      <PagedRows query={versions} keyOf={({ version }) => version}>
        {({ roomId, id, version, lastChange }) => (
          <Link
            to="/rooms/$roomId/work/$artifactId"
            params={{ roomId, artifactId: id }}
            search={version === latest ? {} : { version }}
            activeOptions={{ exact: true }}
            onClick={onClose}
            className={clsx(rowClass, "hover:bg-sunken")}
          >
            <RowContent
              leading={<span className="min-w-5 text-muted text-sm tabular-nums">{version}</span>}
              title={lastChange.summary}
              detail={<Name of={lastChange.by} />}
            >
              <Time at={lastChange.at} className="text-muted text-xs" />
            </RowContent>
          </Link>
        )}
      </PagedRows>
    </Sheet>
  );
}
