import { useInfiniteQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { accountsApi } from "../../protocol/accounts.ts";
import { useMe } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/screen.tsx";
import { Row, Rows } from "../ui/section.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";

export function AuditLog(): ReactNode {
  const scope =
    useMe().role === "admin"
      ? "Everyone's approvals and changes of access"
      : "Approvals and changes of access that concern you";
  const log = useInfiniteQuery({
    queryKey: ["audit"],
    queryFn: ({ pageParam }) => hub.call(accountsApi.listAudit, { query: { before: pageParam } }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
  });
  return (
    <Screen title="Audit log" subtitle={scope} back={{ to: "/settings" }}>
      <Loaded query={log} empty={<Empty icon={ScrollText} title="Nothing has been recorded yet" />}>
        {(entries) => (
          <Rows>
            {entries.map(({ id, at, actor, summary }) => (
              <Row
                key={id}
                title={<span className="font-normal">{summary}</span>}
                detail={
                  <>
                    {actor ? `@${actor.handle}` : "On the hub's machine"} · <Time at={at} format="whole" />
                  </>
                }
              />
            ))}
          </Rows>
        )}
      </Loaded>
      {log.hasNextPage && (
        <Button busy={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
          Show older
        </Button>
      )}
    </Screen>
  );
}
