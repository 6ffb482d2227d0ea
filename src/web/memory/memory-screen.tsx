import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { BookMarked, EyeOff, SearchX } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { isRemark } from "../../seal/documents/payloads.ts";
import { DOCUMENT_TYPES, type Envelope } from "../../seal/envelope/envelope.ts";
import { find } from "../../seal/resolver/findings.ts";
import { useMe } from "../connection/queries.ts";
import { iconButtonClass } from "../ui/button.tsx";
import { BareSelect, inputClass } from "../ui/field.tsx";
import { Screen } from "../ui/screen.tsx";
import { Rows, Section } from "../ui/section.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { inWords } from "./byline.tsx";
import { DocumentList, DocumentRow } from "./document-row.tsx";
import { MEMORY_QUERY, mirror } from "./mirror.ts";
import { WriteButton } from "./write-button.tsx";

const TYPING_PAUSE_MS = 200;
/** Remarks on other documents are shown with those, and listed only when asked for. */
const LISTED_TYPES = DOCUMENT_TYPES.filter((type) => !isRemark(type));

export function MemoryScreen(): ReactNode {
  const { q = "", type } = useSearch({ from: "/app/memory" });
  const withheld = useMe().role === "admin" && (
    <Link to="/memory/withheld" aria-label="Withheld documents" title="Withheld documents" className={iconButtonClass}>
      <EyeOff className="size-5" />
    </Link>
  );
  const nothingYet = (
    <Empty icon={BookMarked} title={type ? "None of that type yet" : "Nothing remembered yet"} command="canon-mcp">
      Write a note, or run this on a signed-in machine so that your agents search here and publish what works.
    </Empty>
  );
  return (
    <Screen
      title="Memory"
      actions={
        <>
          {withheld}
          <WriteButton />
        </>
      }
    >
      <SearchBar query={q} type={type} />
      {q.trim() ? (
        <Results query={q} type={type} />
      ) : (
        <Section title="Latest">
          <DocumentList of={{ type: type ?? LISTED_TYPES }} omit={isReply} empty={nothingYet} />
        </Section>
      )}
    </Screen>
  );
}

/** A reply is read in its thread. */
function isReply({ replyTo, type }: Envelope): boolean {
  return replyTo !== undefined && !isRemark(type);
}

function SearchBar({ query, type }: { query: string; type?: string }): ReactNode {
  const navigate = useNavigate({ from: "/memory" });
  /** What has been typed and has not yet reached the address. */
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return;
    const pause = setTimeout(async () => {
      await navigate({ search: { q: typed || undefined, type }, replace: true });
      setTyped((latest) => (latest === typed ? undefined : latest));
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(pause);
  }, [typed, type, navigate]);
  return (
    <search className="grid grid-cols-[1fr_8rem] gap-2">
      <input
        type="search"
        aria-label="Search memory"
        placeholder="A question or an error"
        enterKeyHint="search"
        value={typed ?? query}
        onChange={({ target }) => setTyped(target.value)}
        className={inputClass}
      />
      <BareSelect
        aria-label="Type"
        value={type ?? ""}
        onChange={({ target }) =>
          navigate({ search: { q: query || undefined, type: target.value || undefined }, replace: true })
        }
      >
        <option value="">Any type</option>
        {DOCUMENT_TYPES.map((each) => (
          <option key={each} value={each}>
            {inWords(each)}
          </option>
        ))}
      </BareSelect>
    </search>
  );
}

function Results({ query, type }: { query: string; type?: string }): ReactNode {
  const results = useQuery({
    ...MEMORY_QUERY,
    queryKey: ["memory", "resolve", query, type],
    queryFn: async () =>
      (await find(mirror, [query], { type, limit: 20, prefix: !query.endsWith(" ") })).findings.slice(0, 20),
    placeholderData: keepPreviousData,
  });
  const nothing = (
    <Empty icon={SearchX} title="Nothing matches">
      Try other words. If you work it out, write it down for the next person.
    </Empty>
  );
  return (
    <Loaded query={results} empty={nothing}>
      {(hits) => (
        <Section title="Best matches">
          <Rows>
            {hits.map((hit) => (
              <DocumentRow key={hit.hash} document={hit.envelope} standing={hit} query={query} />
            ))}
          </Rows>
        </Section>
      )}
    </Loaded>
  );
}
