import { Link, useParams } from "@tanstack/react-router";
import { clsx } from "clsx";
import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { titleOf } from "../../seal/documents/text.ts";
import { type Envelope, signerOf } from "../../seal/envelope/envelope.ts";
import { Copyable } from "../ui/copy.tsx";
import { Screen } from "../ui/screen.tsx";
import { cardClass, Section } from "../ui/section.tsx";
import { Failed, Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { inWords, Origin, Signer, StandingBadges } from "./byline.tsx";
import { Evidence } from "./evidence.tsx";
import { mirror, useMemory } from "./mirror.ts";
import { Payload } from "./payload.tsx";
import { Citations, References, Thread } from "./related.tsx";
import { Removal } from "./removal.tsx";

export function DocumentScreen(): ReactNode {
  const { hash } = useParams({ from: "/app/memory/documents/$hash" });
  const document = useMemory(["document", hash], () => mirror.document(hash));
  return (
    <Screen key={hash} title={document.data ? inWords(document.data.type) : "Document"} back={{ to: "/memory" }}>
      {document.error ? (
        <Failed error={document.error} retry={document.refetch} />
      ) : (
        <Loaded query={document}>{(loaded) => <Document document={loaded} />}</Loaded>
      )}
    </Screen>
  );
}

function Document({ document }: { document: Envelope }): ReactNode {
  const { hash, createdAt } = document;
  const did = signerOf(document);
  const standing = useMemory(["standing", hash], () => mirror.standing(hash));
  return (
    <>
      <article className={clsx(cardClass, "flex min-w-0 flex-col gap-4 p-4")}>
        <div className="flex flex-col gap-1.5">
          <h2 className="wrap-anywhere font-semibold text-lg leading-snug">{titleOf(document)}</h2>
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted text-sm">
            <Link to="/memory/authors/$did" params={{ did }} className="-my-3 py-3 font-medium text-accent-ink">
              <Signer did={did} />
            </Link>
            <Time at={createdAt} format="whole" />
            <Origin document={document} />
            {standing.data && <StandingBadges standing={standing.data} />}
          </div>
        </div>
        {standing.data?.supersededBy && (
          <Link
            to="/memory/documents/$hash"
            params={{ hash: standing.data.supersededBy }}
            className="rounded-xl bg-attention-soft px-3 py-3 text-attention-ink underline"
          >
            This is out of date. Read what replaces it.
          </Link>
        )}
        <Payload document={document} />
      </article>
      <Loaded query={standing}>{(loaded) => <Evidence document={document} standing={loaded} />}</Loaded>
      <Citations document={document} />
      <Thread hash={hash} />
      <References document={document} />
      <Section title="Signature" hint="A signature shows which key wrote a document, not that it is true.">
        <p className="flex items-center gap-2 px-1 text-good-ink text-sm">
          <ShieldCheck className="size-4 shrink-0" />
          Hash and signature verified in this browser
        </p>
        <Copyable text={hash} />
      </Section>
      <Removal document={document} />
    </>
  );
}
