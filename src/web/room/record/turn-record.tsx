import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";
import { hostMethods } from "../../../protocol/host-methods.ts";
import type { Message, Step } from "../../../protocol/messages.ts";
import { Receipt } from "../../cards/receipt.tsx";
import { hub } from "../../connection/session.ts";
import { partsQuery } from "../../connection/turns.ts";
import { SaidBy } from "../../review/file-links.tsx";
import type { OfTurn } from "../rows.ts";
import { partsOfTrail } from "./entries.ts";
import { Record } from "./record.tsx";
import type { Source } from "./source.ts";

export { PinnedTasks } from "./pinned-tasks.tsx";

const ROWS = { newest: 50, earlier: 8, quiet: 0 };
const NONE: never[] = [];

export interface TurnRecordProps extends OfTurn {
  turnId: string;
  /** What shows of a turn that has no record, or until that has loaded. */
  trail: Step[];
  drawSteer(message: Message): ReactNode;
  live?: boolean;
}

/** What an agent said and did on its way to an answer. */
export function TurnRecord(props: TurnRecordProps): ReactNode {
  const { turnId: id, turn, trail, receipts = NONE, steers = NONE, drawSteer, isNewest, live = false } = props;
  const readable = turn?.readable ?? "none";
  const { data, isLoading } = useQuery({ ...partsQuery(id), enabled: readable !== "none" });
  const recorded = readable === "none" ? undefined : data;
  const parts = useMemo(() => recorded ?? partsOfTrail(trail, receipts), [recorded, trail, receipts]);
  const source = useMemo((): Source => {
    const fetchBody: Source["fetchBody"] = (partId, query) =>
      hub.call(hostMethods.getPartBody, { params: { id, partId }, query });
    const draw = (messageId: string): ReactNode => steers.filter((each) => each.id === messageId).map(drawSteer)[0];
    return {
      kind: "turn",
      id,
      parts,
      live,
      cards: receipts,
      drawSteer: draw,
      ...(readable === "details" && { fetchBody }),
    };
  }, [id, parts, live, receipts, steers, drawSteer, readable]);
  const placed = new Set(parts.flatMap(({ cardId, messageId }) => [cardId, messageId]));
  const size = turn?.quiet ? "quiet" : isNewest ? "newest" : "earlier";
  return (
    <>
      <SaidBy value={turn}>
        <Record source={source} name="Steps" rows={ROWS[size]} />
      </SaidBy>
      {!isLoading && receipts.map((card) => !placed.has(card.id) && <Receipt key={card.id} card={card} />)}
      {steers.map(
        (message) =>
          !placed.has(message.id) && (
            <div key={message.id} className="w-full">
              {drawSteer(message)}
            </div>
          ),
      )}
    </>
  );
}
