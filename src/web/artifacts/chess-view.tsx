import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import type { Artifact, ChessGame, ChessMove, Side } from "../../protocol/artifacts.ts";
import { outbox } from "../connection/outbox.ts";
import { useMe } from "../connection/queries.ts";
import { Avatar, Name } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { copyText } from "../ui/copy.tsx";
import { cardClass, Section } from "../ui/section.tsx";
import { Confirm, Sheet } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { AgentToMove } from "./agent-to-move.tsx";
import { ChessBoard, PIECES } from "./chess-board.tsx";
import { cannotPlay, type ViewProps } from "./kinds.tsx";
import { saveChange, useCanPlay, useChange } from "./queries.ts";

const OTHER: Record<Side, Side> = { white: "black", black: "white" };

export function ChessView({ artifact, content: game, readOnly }: ViewProps<ChessGame>): ReactNode {
  const me = useMe();
  const [promotions, setPromotions] = useState<ChessMove[]>();
  const [resigning, setResigning] = useState(false);
  const canPlay = useCanPlay(artifact.roomId, [game.white, game.black]);
  const unable = [game.white, game.black].find((player) => player && canPlay(player) === false);
  const changing = useChange(artifact, unable ? undefined : tellAgent);
  const plays = (side: Side): boolean => game[side]?.id === me.id;
  const facing = plays("white") || (!plays("black") && (game.black || !game.white)) ? "white" : "black";
  const isLive = !readOnly && !game.result;
  const mover = game[game.turn];
  const isMyMove = isLive && (mover ? plays(game.turn) : !plays(OTHER[game.turn]));

  function pick(moves: ChessMove[]): void {
    setPromotions(moves.length > 1 ? moves : undefined);
    if (moves.length === 1 && moves[0]) changing.mutate({ action: "move", move: moves[0].san });
  }
  return (
    <>
      <div className="mx-auto flex w-full max-w-md flex-col gap-2">
        <Player game={game} side={OTHER[facing]} />
        <ChessBoard
          game={game}
          facing={facing}
          moves={isMyMove && !changing.isPending ? game.legalMoves : []}
          onPick={pick}
        />
        <Player game={game} side={facing} />
        <p role="status" className="sr-only">
          {artifact.lastChange.summary}. {artifact.status}.
        </p>
        {isLive && unable && <Problem error={cannotPlay(unable.name)} />}
        {isLive && !unable && mover?.kind === "agent" && <AgentToMove artifact={artifact} agentId={mover.id} />}
        <Problem error={changing.error} />
        {isLive && plays(facing) && (
          <div className="flex flex-wrap gap-2 *:flex-1">
            {!unable && mover?.kind === "agent" && <Button onClick={() => tellAgent(artifact)}>Ask to move</Button>}
            <Button disabled={game.drawOfferedBy === facing} onClick={() => changing.mutate({ action: "draw" })}>
              {game.drawOfferedBy === OTHER[facing] ? "Accept draw" : "Offer draw"}
            </Button>
            <Button onClick={() => setResigning(true)}>Resign</Button>
          </div>
        )}
      </div>
      <Moves pgn={game.pgn} />
      {promotions && (
        <Sheet title="Promote to" onClose={() => setPromotions(undefined)}>
          <div className="grid grid-cols-2 gap-2">
            {promotions.toReversed().map((move) => {
              const piece = PIECES[move.promotion ?? ""];
              return (
                <Button key={move.san} icon={piece?.icon} className="capitalize" onClick={() => pick([move])}>
                  {piece?.name}
                </Button>
              );
            })}
          </div>
        </Sheet>
      )}
      {resigning && (
        <Confirm
          title="Resign?"
          action="Resign"
          run={() => saveChange(artifact, { action: "resign" })}
          onClose={() => setResigning(false)}
        >
          The game ends, and your opponent wins.
        </Confirm>
      )}
    </>
  );
}

function Moves({ pgn }: { pgn: string }): ReactNode {
  const movetext = pgn.slice(pgn.indexOf("\n\n")).replace("*", "").trim();
  const copy = (): Promise<void> => copyText(pgn).then(() => toast("Copied the game as PGN."), toast);
  return (
    <Section
      title="Moves"
      action={
        <Button variant="quiet" className="-mb-3 pointer-fine:-mb-2" onClick={copy}>
          Copy PGN
        </Button>
      }
    >
      <p className={clsx(cardClass, "flex flex-wrap gap-x-4 gap-y-1 px-4 py-3 tabular-nums")}>
        {(movetext || "None yet").split(/\s(?=\d)/).map((pair) => (
          <span key={pair}>{pair}</span>
        ))}
      </p>
    </Section>
  );
}

function Player({ game, side }: { game: ChessGame; side: Side }): ReactNode {
  const player = game[side];
  const score = game.result?.score.split("-")[side === "white" ? 0 : 1];
  return (
    <div className="flex min-h-8 items-center gap-2 px-1 font-medium">
      {player && <Avatar of={player} size="small" />}
      {player ? <Name of={player} /> : <span className="text-muted">Open seat</span>}
      <span className="mr-auto font-normal text-muted text-sm capitalize">{side}</span>
      {!score && game.drawOfferedBy === side && <Badge>Offers a draw</Badge>}
      {score ? <Badge>{score}</Badge> : game.turn === side && <Badge tone="accent">To move</Badge>}
    </div>
  );
}

/** An agent acts only when it is spoken to, so a move against one is also said in the room. */
function tellAgent({ roomId, id, content: game }: Artifact): void {
  if (game.kind !== "chess" || game.result) return;
  const next = game[game.turn];
  if (next?.kind !== "agent") return;
  const played = game.lastMove ? `I played ${game.lastMove.san}. ` : "";
  const offer = game.drawOfferedBy === OTHER[game.turn] ? " I offer a draw." : "";
  outbox.send({ roomId, text: `@${next.handle} ${played}Your move.${offer}`, artifactIds: [id] }).catch(toast);
}
