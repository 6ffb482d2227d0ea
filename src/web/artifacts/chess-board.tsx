import { clsx } from "clsx";
import { ChessBishop, ChessKing, ChessKnight, ChessPawn, ChessQueen, ChessRook, type LucideIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import type { ChessGame, ChessMove, Side } from "../../protocol/artifacts.ts";

/** `body` closes an icon that is drawn in loose lines, which take no fill. */
export const PIECES: Record<string, { name: string; icon: LucideIcon; body?: string }> = {
  k: { name: "king", icon: ChessKing },
  q: {
    name: "queen",
    icon: ChessQueen,
    body: "M6.5 18 3.6 9l2.3-1.3 3.3 3.3 1.5-5.5h2.6l1.5 5.5 3.3-3.3L20.4 9l-2.9 9z",
  },
  r: { name: "rook", icon: ChessRook, body: "M8 9h8l1 9H7z" },
  b: { name: "bishop", icon: ChessBishop },
  n: { name: "knight", icon: ChessKnight },
  p: { name: "pawn", icon: ChessPawn, body: "M9.5 10h5l1.5 8H8z" },
};

const ARROWS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -8, ArrowDown: 8 };

interface ChessBoardProps {
  game: ChessGame;
  /** The side at the bottom. */
  facing: Side;
  /** What can be played from here. */
  moves: ChessMove[];
  /** Given several moves when a pawn promotes. */
  onPick(moves: ChessMove[]): void;
}

/** Tap a piece, then where it goes. From the keyboard, it is one tab stop with arrow keys. */
export function ChessBoard({ game, facing, moves, onPick }: ChessBoardProps): ReactNode {
  const [held, setHeld] = useState<string>();
  const [focused, setFocused] = useState(56);
  const squares = facing === "white" ? squaresOf(game.fen) : squaresOf(game.fen).reverse();
  const options = moves.filter(({ from }) => from === held);

  function tap(square: string): void {
    const picked = options.filter(({ to }) => to === square);
    setHeld(picked.length > 0 || square === held ? undefined : square);
    if (picked.length > 0) onPick(picked);
  }
  function step(event: KeyboardEvent<HTMLElement>): void {
    const distance = ARROWS[event.key];
    if (distance === undefined) return;
    event.preventDefault();
    event.currentTarget.querySelectorAll("button")[focused + distance]?.focus();
  }

  return (
    <fieldset aria-label="Chess board" onKeyDown={step} className="grid grid-cols-8 overflow-hidden rounded-xl">
      {squares.map(({ square, isLight, type, side }, index) => {
        const piece = PIECES[type];
        const isTarget = options.some(({ to }) => to === square);
        const isHeld = square === held && options.length > 0;
        const isChecked = game.inCheck && type === "k" && side === game.turn;
        const isMarked = isHeld || square === game.lastMove?.from || square === game.lastMove?.to;
        const shades = isMarked ? ["bg-[#c9e7b8]", "bg-[#93c283]"] : ["bg-[#e9ecf4]", "bg-[#9fadcb]"];
        return (
          <button
            key={square}
            type="button"
            aria-label={[square, piece && `${side} ${piece.name}`, isTarget && "move here"].filter(Boolean).join(", ")}
            aria-pressed={isHeld}
            tabIndex={index === focused ? 0 : -1}
            onFocus={() => setFocused(index)}
            onClick={() => tap(square)}
            data-rank={index % 8 === 0 ? square[1] : undefined}
            data-file={index >= 56 ? square[0] : undefined}
            className={clsx(
              "relative grid aspect-square touch-manipulation place-items-center font-semibold text-[#232733] text-[0.5625rem] leading-none outline-[#232733] -outline-offset-2",
              "before:absolute before:top-1 before:left-0.5 before:content-[attr(data-rank)] after:absolute after:right-1 after:bottom-0.5 after:content-[attr(data-file)]",
              isChecked ? "bg-[#f08c8c]" : shades[isLight ? 0 : 1],
            )}
          >
            {piece && (
              <piece.icon
                strokeWidth={1.25}
                className={clsx("size-[78%]", side === "white" ? "fill-white" : "fill-[#3c4252] text-black")}
              >
                <path d={piece.body} />
              </piece.icon>
            )}
            {isTarget && (
              <span
                className={clsx(
                  "absolute rounded-full",
                  piece ? "inset-0.5 border-4 border-black/30" : "size-[30%] bg-black/30",
                )}
              />
            )}
          </button>
        );
      })}
    </fieldset>
  );
}

/** From a8 to h1. An empty square's type is a space. */
function squaresOf(fen: string): { square: string; isLight: boolean; type: string; side: Side }[] {
  const [placement = ""] = fen.split(" ");
  const letters = placement.replaceAll("/", "").replace(/\d/g, (count) => " ".repeat(Number(count)));
  return [...letters].map((letter, index) => {
    const [row, column] = [Math.floor(index / 8), index % 8];
    const type = letter.toLowerCase();
    const side = letter === type ? "black" : "white";
    return { square: `${"abcdefgh"[column]}${8 - row}`, isLight: (row + column) % 2 === 0, type, side };
  });
}
