import type { Chess, Move, PieceSymbol, Square } from "chess.js";
import { DEFAULT_POSITION } from "chess.js";
import { HttpError } from "../../http/http-error.ts";
import type { ChessGame } from "../../protocol/artifacts.ts";

const PIECES: Record<PieceSymbol, string> = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };
const PGN_LINE = /(.{1,79})(?: |$)/g;

/** The legal move that someone means, however they spell it: `Nf3`, `nf3`, `g1-f3`, `0-0`. Or else the reason. */
export function findMove(board: Chess, typed: string): Move {
  const legal = board.moves({ verbose: true });
  const wanted = bare(typed);
  const spelled = (same: (spelling: string) => boolean): Move[] => legal.filter((move) => spellings(move).some(same));
  // Letter case matters only where it tells a bishop from a pawn on the b-file: Bxc3 and bxc3.
  const exact = spelled((spelling) => spelling === wanted);
  const meant = exact.length > 0 ? exact : spelled((spelling) => spelling.toLowerCase() === wanted.toLowerCase());
  if (meant.length === 1 && meant[0]) return meant[0];
  const message =
    meant.length > 1
      ? `${typed} could mean ${meant.map(({ san }) => san).join(" or ")}. Say which.`
      : `${typed} is not a legal move: ${whyIllegal(board, wanted)}. Legal moves: ${legal.map(({ san }) => san).join(", ")}.`;
  throw new HttpError(400, "illegal_move", message);
}

function bare(move: string): string {
  return move.replace(/^\d+\.+|e\.p\.|[\sxX:=+#!?\p{Pd}]/gu, "").replaceAll("0", "O");
}

function spellings({ san, lan, piece, from, to }: Move): string[] {
  const letter = piece === "p" ? "" : piece.toUpperCase();
  const unpromoted = bare(san).replace(/[QRBN]$/, "");
  return [bare(san), unpromoted, lan, from + to, letter + from + to, ...(letter ? [letter + to] : [])];
}

function whyIllegal(board: Chess, move: string): string {
  const color = board.turn();
  const side = color === "w" ? "White" : "Black";
  if (/^O{2,3}$/i.test(move)) return `${side} cannot castle on that side now`;
  const [, letter = "p", origin, target] = /^([NBRQKnrqk])?(?:([a-h][1-8])|[a-h1-8])?([a-h][1-8])\w?$/.exec(move) ?? [];
  if (!target) return "write it like e4, Nf3, O-O or g1f3";
  const [from, to] = [origin as Square | undefined, target as Square];
  if (from && board.get(from)?.color !== color) return `${side} has no piece on ${from}`;
  if (board.get(to)?.color === color) return `${side}'s own piece is on ${to}`;
  if (board.inCheck()) return `${side} is in check, and this does not end it`;
  const type = (from && board.get(from)?.type) || (letter.toLowerCase() as PieceSymbol);
  const reaches = (square: Square): boolean => (from ?? square) === square && board.get(square)?.type === type;
  if (type !== "p" && board.attackers(to, color).some(reaches)) return `it would put ${side}'s king in check`;
  return from ? `the ${PIECES[type]} on ${from} cannot go to ${to}` : `no ${PIECES[type]} of ${side}'s can go to ${to}`;
}

/** Written here because chess.js neither escapes a quotation mark in a tag nor knows of resignation. */
export function pgnOf(game: Omit<ChessGame, "pgn">, title: string, startedAt: string): string {
  const score = game.result?.score ?? "*";
  const tags = {
    Event: title,
    Site: "Canon",
    Date: startedAt.slice(0, 10).replaceAll("-", "."),
    Round: "-",
    White: game.white?.name ?? "?",
    Black: game.black?.name ?? "?",
    Result: score,
    ...(game.startFen !== DEFAULT_POSITION && { SetUp: "1", FEN: game.startFen }),
  };
  const [, firstToMove, , , , firstNumber] = game.startFen.split(" ");
  const firstPly = Number(firstNumber) * 2 + (firstToMove === "b" ? 1 : 0);
  const moves = game.moves.map((san, index) => {
    const ply = firstPly + index;
    if (ply % 2 === 0) return `${ply / 2}. ${san}`;
    return index === 0 ? `${(ply - 1) / 2}... ${san}` : san;
  });
  const header = Object.entries(tags).map(
    ([name, value]) => `[${name} "${value.replace(/[\\"]/g, "\\$&").replace(/[\p{Cc}\s]+/gu, " ")}"]\n`,
  );
  return `${header.join("")}\n${[...moves, score].join(" ").replace(PGN_LINE, "$1\n")}`;
}
