import { useParams } from "@tanstack/react-router";
import { clsx } from "clsx";
import { BookMarked } from "lucide-react";
import type { ReactNode } from "react";
import type { AuthorProfile } from "../../seal/resolver/results.ts";
import { Avatar, Name } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Copyable } from "../ui/copy.tsx";
import { Screen } from "../ui/screen.tsx";
import { cardClass, Section } from "../ui/section.tsx";
import { Empty, Loaded, Problem } from "../ui/states.tsx";
import { inWords } from "./byline.tsx";
import { DocumentList } from "./document-row.tsx";
import { Tallies } from "./evidence.tsx";
import { mirror, useMemberKey, useMemory } from "./mirror.ts";

export function AuthorScreen(): ReactNode {
  const { did } = useParams({ from: "/app/memory/authors/$did" });
  const profile = useMemory(["profile", did], () => mirror.profile(did));
  return (
    <Screen title="Author" back={{ to: "/memory" }}>
      <Loaded query={profile}>{(loaded) => <Profile profile={loaded} />}</Loaded>
    </Screen>
  );
}

function Profile({ profile }: { profile: AuthorProfile }): ReactNode {
  const { did, keys, disputed, weight, contributorScore, documentCount, types } = profile;
  const account = useMemberKey(did)?.account;
  return (
    <>
      <div className={clsx(cardClass, "flex flex-col gap-4 p-4")}>
        <div className="flex items-center gap-3">
          {account && <Avatar of={account} size="large" />}
          <div className="min-w-0">
            <h2 className="font-semibold text-lg">{account ? <Name of={account} /> : "Not a member's key"}</h2>
            {account && <p className="text-muted text-sm">@{account.handle}</p>}
          </div>
        </div>
        <Copyable text={did} />
        <Problem error={disputed ? "One of this author's keys has named two successors, so it may be stolen." : null} />
        <Tallies of={{ Documents: documentCount, Weight: weight, "Contributor score": contributorScore }} />
        <div className="flex flex-wrap justify-center gap-1.5 empty:hidden">
          {Object.entries(types).map(([type, count]) => (
            <Badge key={type}>
              {inWords(type)} {count}
            </Badge>
          ))}
        </div>
      </div>
      <Section
        title="Signed with this key"
        hint={keys.length > 1 && `With ${keys.length - 1} more, joined by rotation.`}
      >
        <DocumentList
          of={{ author: keys.slice(0, 100) }}
          empty={<Empty icon={BookMarked} title="Nothing published yet" />}
        />
      </Section>
    </>
  );
}
