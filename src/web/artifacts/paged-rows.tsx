import type { InfiniteData, UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ArtifactSummary } from "../../protocol/artifacts.ts";
import { Button } from "../ui/button.tsx";
import { Rows } from "../ui/section.tsx";
import { Loaded } from "../ui/states.tsx";

interface PagedRowsProps {
  query: UseInfiniteQueryResult<InfiniteData<{ items: ArtifactSummary[] }>>;
  keyOf(item: ArtifactSummary): string | number;
  empty?: ReactNode;
  children(item: ArtifactSummary): ReactNode;
}

export function PagedRows({ query, keyOf, empty, children }: PagedRowsProps): ReactNode {
  const data = query.data?.pages.flatMap(({ items }) => items);
  return (
    <Loaded query={{ data, error: query.error, refetch: query.refetch }} empty={empty}>
      {(items) => (
        <>
          <Rows>
            {items.map((item) => (
              <li key={keyOf(item)}>{children(item)}</li>
            ))}
          </Rows>
          {query.hasNextPage && (
            <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
              Show earlier
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}
