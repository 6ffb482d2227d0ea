import { Chess, DEFAULT_POSITION, type Move, validateFen } from "chess.js";
import { conflict, forbidden, invalid } from "../../http/http-error.ts";
import type { Author } from "../../protocol/accounts.ts";
import type { ArtifactChange, ChessGame, ChessMove, Side } from "../../protocol/artifacts.ts";
import { findMove } from "./chess-notation.ts";
import { type Changed, type Occasion, wrongKind } from "./rules.ts";

type Result = ChessGame["result"];
type Position = Pick<ChessGame, "fen" | "turn" | "inCheck" | "legalMoves" | "result">;

const NAMES: Record<Side, string> = { white: "White", black: "Black" };
const OTHER: Record<Side, Side> = { white: "black", black: "white" };
const DRAWN = "1/2-1/2";

export function newGame(white: Author | null, black: Author | null, fen: string = DEFAULT_POSITION): ChessGame {
  const board = boardFrom(fen);
  const start = { startFen: board.fen(), moves: [], lastMove: null, drawOfferedBy: null, pgn: "" };
  return { kind: "chess", white, black, ...start, ...positionOf(board) };
}

export function changeGame(game: ChessGame, change: ArtifactChange, { by }: Occasion): Changed<ChessGame> {
  if (change.action !== "move" && change.action !== "resign" && change.action !== "draw") {
    throw wrongKind(change, "a chess board", "move, resign and draw");
  }
  if (game.result) throw conflict("game_over", `The game is over. ${game.result.reason}.`);
  if (change.action === "move") return play(game, change.move, by);
  const side = [game.turn, OTHER[game.turn]].find((each) => game[each]?.id === by.id);
  if (!side) throw forbidden("Only a player can resign or offer a draw.");
  if (change.action === "resign") return end(game, "Resigned", wonBy(OTHER[side], "resignation"));
  if (game.drawOfferedBy === OTHER[side]) return end(game, "Agreed to a draw", drawnBy("agreement"));
  return { content: { ...game, drawOfferedBy: side }, summary: "Offered a draw" };
}

export function gameStatus({ result, turn, inCheck }: ChessGame): string {
  return result?.reason ?? `${NAMES[turn]} to move${inCheck ? ", in check" : ""}`;
}

function play(game: ChessGame, typed: string, by: Author): Changed<ChessGame> {
  const { turn } = game;
  const [mover, waiter] = [game[turn], game[OTHER[turn]]];
  if (mover ? mover.id !== by.id : waiter?.id === by.id) {
    const who = mover ? `@${mover.handle} plays` : "another member must play";
    throw conflict("not_your_turn", `It is ${NAMES[turn]}'s move, and ${who} ${NAMES[turn]}.`);
  }
  // From the start, since a position alone does not say how often it has been seen.
  const board = new Chess(game.startFen);
  for (const san of game.moves) board.move(san);
  const move = board.move(findMove(board, typed));
  const drawOfferedBy = game.drawOfferedBy === turn ? turn : null;
  const played = { [turn]: by, moves: [...game.moves, move.san], lastMove: plain(move), drawOfferedBy };
  return { content: { ...game, ...played, ...positionOf(board) }, summary: `Played ${move.san}` };
}

function end(game: ChessGame, summary: string, result: Result): Changed<ChessGame> {
  return { content: { ...game, result, legalMoves: [], drawOfferedBy: null }, summary };
}

function positionOf(board: Chess): Position {
  const turn = board.turn() === "w" ? "white" : "black";
  const result = resultOf(board, turn);
  const legalMoves = result ? [] : board.moves({ verbose: true }).map(plain);
  return { fen: board.fen(), turn, inCheck: board.inCheck(), legalMoves, result };
}

function resultOf(board: Chess, turn: Side): Result {
  if (board.isCheckmate()) return wonBy(OTHER[turn], "checkmate");
  if (board.isStalemate()) return drawnBy("stalemate");
  if (board.isInsufficientMaterial()) return drawnBy("insufficient material");
  if (board.isThreefoldRepetition()) return drawnBy("threefold repetition");
  return board.isDrawByFiftyMoves() ? drawnBy("the fifty-move rule") : null;
}

function wonBy(side: Side, how: string): Result {
  return { score: side === "white" ? "1-0" : "0-1", reason: `${NAMES[side]} wins by ${how}` };
}

function drawnBy(how: string): Result {
  return { score: DRAWN, reason: `Drawn by ${how}` };
}

function plain({ san, from, to, promotion }: Move): ChessMove {
  return { san, from, to, ...(promotion && { promotion }) };
}

/** chess.js accepts positions in which a king can be taken, or can castle with a rook that is not there. */
function boardFrom(fen: string): Chess {
  const { error } = validateFen(fen);
  if (error) throw invalid(`${error}.`);
  const board = new Chess(fen);
  const [king] = board.findPiece({ type: "k", color: board.turn() === "w" ? "b" : "w" });
  if (king && board.isAttacked(king, board.turn())) throw invalid("Invalid FEN: the side that just moved is in check.");
  // Putting a piece down makes chess.js drop the castling and en passant rights that the position does not bear out.
  const piece = king && board.get(king);
  if (piece) board.put(piece, king);
  return board;
}
