import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { isRemark } from "../../seal/documents/payloads.ts";
import { titleOf } from "../../seal/documents/text.ts";
import { type Envelope, signerOf } from "../../seal/envelope/envelope.ts";
import type { IndexQuery } from "../../seal/fetch/wire.ts";
import type { Standing } from "../../seal/resolver/results.ts";
import { snippetOf } from "../../seal/resolver/snippet.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Rows } from "../ui/section.tsx";
import { Loaded, Problem } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { inWords, Origin, Signer, StandingBadges } from "./byline.tsx";
import { MEMORY_QUERY, mirror } from "./mirror.ts";

interface RowProps {
  document: Envelope;
  standing?: Standing;
  /** Chooses the passage that is shown. */
  query?: string;
  /** How it bears on the document being read. */
  relation?: string;
}

export function DocumentRow({ document, standing, query, relation }: RowProps): ReactNode {
  const title = titleOf(document);
  const snippet = snippetOf(document, query);
  return (
    <li>
      <Link
        to="/memory/documents/$hash"
        params={{ hash: document.hash }}
        className="flex flex-col gap-1 px-4 py-3 -outline-offset-2 hover:bg-canvas"
      >
        <span className="wrap-anywhere line-clamp-2 font-medium">{title}</span>
        {snippet && snippet !== title && (
          <span className="wrap-anywhere line-clamp-2 text-muted text-sm">{snippet}</span>
        )}
        <span className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted text-sm">
          {relation && <Badge tone="accent">{relation}</Badge>}
          <span>{document.replyTo && !isRemark(document.type) ? "Reply" : inWords(document.type)}</span>
          <Signer did={signerOf(document)} />
          <Time at={document.createdAt} />
          <Origin document={document} />
          {standing && !isRemark(document.type) && <StandingBadges standing={standing} />}
        </span>
      </Link>
    </li>
  );
}

interface ListProps {
  of: IndexQuery;
  empty: ReactNode;
  relation?(document: Envelope): string;
  omit?(document: Envelope): boolean;
}

/** Newest first, a page at a time. */
export function DocumentList({ of, empty, relation, omit }: ListProps): ReactNode {
  const list = useInfiniteQuery({
    ...MEMORY_QUERY,
    queryKey: ["memory", "list", of],
    queryFn: ({ pageParam: after }) => mirror.index({ ...of, order: "newest", limit: 25, after, standing: true }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items).filter(({ envelope }) => !omit?.(envelope)),
  });
  return (
    <Loaded query={list} empty={list.hasNextPage ? undefined : empty}>
      {(items) => (
        <>
          <Rows>
            {items.map(({ hash, envelope, standing }) => (
              <DocumentRow key={hash} document={envelope} standing={standing} relation={relation?.(envelope)} />
            ))}
          </Rows>
          <Problem error={list.error} />
          {list.hasNextPage && (
            <Button busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
              Show older
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}
