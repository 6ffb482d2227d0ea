import type { ReactNode } from "react";
import { citationsOf, referencesOf } from "../../seal/documents/links.ts";
import { type Citation, isRemark } from "../../seal/documents/payloads.ts";
import type { Envelope } from "../../seal/envelope/envelope.ts";
import { Row, Rows, Section } from "../ui/section.tsx";
import { Loaded } from "../ui/states.tsx";
import { inWords } from "./byline.tsx";
import { DocumentList, DocumentRow } from "./document-row.tsx";
import { mirror, useMemory } from "./mirror.ts";
import { WriteButton } from "./write-button.tsx";

export function Citations({ document }: { document: Envelope }): ReactNode {
  const citations = new Map(citationsOf(document).map((citation) => [citation.hash + citation.stance, citation]));
  if (citations.size === 0) return null;
  return (
    <Section title="Cites">
      <Rows>
        {[...citations].map(([key, citation]) => (
          <Cited key={key} {...citation} />
        ))}
      </Rows>
    </Section>
  );
}

function Cited({ hash, stance }: Pick<Citation, "hash" | "stance">): ReactNode {
  const { data, error } = useMemory(["document", hash], () => mirror.document(hash));
  if (data && !error) return <DocumentRow document={data} relation={inWords(stance)} />;
  return <Row title={`${hash.slice(0, 23)}…`} detail={error?.message ?? "Loading…"} />;
}

export function Thread({ hash }: { hash: string }): ReactNode {
  const thread = useMemory(["thread", hash], () => mirror.thread(hash));
  const hint = thread.data?.truncated && "This thread is longer than is shown.";
  return (
    <Section title="Thread" action={<WriteButton replyTo={hash} />} hint={hint}>
      <Loaded query={thread}>
        {({ items }) =>
          items.length === 1 ? (
            <None>No replies.</None>
          ) : (
            <Rows>
              {items.map((each) => (
                <DocumentRow key={each.hash} document={each} relation={each.hash === hash ? "This one" : undefined} />
              ))}
            </Rows>
          )
        }
      </Loaded>
    </Section>
  );
}

/** Outcomes on a lesson are left to its reports, which show only each person's latest. */
export function References({ document: { hash, type } }: { document: Envelope }): ReactNode {
  const relation = (document: Envelope): string =>
    inWords(`${referencesOf(document).find(({ target }) => target === hash)?.relation} this`);
  return (
    <Section title="Referred to by">
      <DocumentList
        of={{ references: hash }}
        relation={relation}
        omit={(each) =>
          each.replyTo === hash || (each.type === "outcome" && each.payload.target === hash && !isRemark(type))
        }
        empty={<None>Nothing outside its thread and reports.</None>}
      />
    </Section>
  );
}

function None({ children }: { children: ReactNode }): ReactNode {
  return <p className="px-1 text-muted text-sm">{children}</p>;
}
