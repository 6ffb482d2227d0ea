import { Chess } from "chess.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { changeGame, newGame } from "./chess.ts";
import { pgnOf } from "./chess-notation.ts";

const [white, black, bystander] = ["white", "black", "bystander"].map((id) => ({
  id,
  handle: id,
  name: id,
  kind: "person",
}));
const change = (game, by, what) =>
  changeGame(game, typeof what === "string" ? { action: "move", move: what } : what, { by }).content;
const play = (moves, fen) =>
  moves.split(" ").reduce((game, move) => change(game, game[game.turn], move), newGame(white, black, fen));

const CASTLING = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1";
const PROMOTING = "7k/P7/8/8/8/8/8/K7 w - - 0 1";
const BISHOP_OR_PAWN = "4k3/8/8/8/8/2n5/1P1B4/4K3 w - - 0 1";

test.each([
  ["E4", "e4"],
  ["1.e4!", "e4"],
  ["e2–e4", "e4"],
  ["nf3", "Nf3"],
  ["Ng1-f3", "Nf3"],
  ["0-0-0", "O-O-O", CASTLING],
  ["e1g1", "O-O", CASTLING],
  ["a7a8n", "a8=N", PROMOTING],
  ["a8Q", "a8=Q+", PROMOTING],
  ["bxc3", "bxc3", BISHOP_OR_PAWN],
  ["Bxc3", "Bxc3", BISHOP_OR_PAWN],
])("%s is played as %s", (typed, san, fen) => {
  expect(play(typed, fen).moves).toEqual([san]);
});

test.each([
  ["e5", "no pawn of White's can go to e5"],
  ["g1g3", "the knight on g1 cannot go to g3"],
  ["e7e5", "White has no piece on e7"],
  ["Nd2", "White's own piece is on d2"],
  ["O-O", "White cannot castle on that side now"],
  ["--", "write it like e4"],
  ["e4 f5 Qh5 a6", "Black is in check, and this does not end it. Legal moves: g6."],
  ["Nc3", "it would put White's king in check", "4r2k/8/8/8/8/8/4N3/4K3 w - - 0 1"],
  ["a8", "could mean a8=N or a8=B or a8=R+ or a8=Q+", PROMOTING],
  ["O-O", "cannot castle", "4k3/7p/8/8/8/8/8/4K3 w KQ - 0 1"],
  ["Kd1", "the side that just moved is in check", "4k3/8/8/8/8/8/4R3/4K3 w - - 0 1"],
  ["e4", "Invalid FEN", "not a position"],
  ["f3 e5 g4 Qh4 a3", "The game is over. Black wins by checkmate."],
])("%s is refused: %s", (moves, reason, fen) => {
  expect(() => play(moves, fen)).toThrow(reason);
});

test.each([
  ["Qg6", "stalemate", "7k/8/8/6Q1/8/8/8/K7 w - - 0 1"],
  ["Kxb2", "insufficient material", "7k/8/8/8/8/8/1p6/K7 w - - 0 1"],
  ["Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", "threefold repetition"],
  ["Rb2", "the fifty-move rule", "7k/8/8/8/8/8/8/KR6 w - - 99 80"],
])("%s draws by %s", (moves, how, fen) => {
  expect(play(moves, fen)).toMatchObject({ result: { score: "1/2-1/2", reason: `Drawn by ${how}` }, legalMoves: [] });
});

test("empty seats go to the first two members who move, and then only they play", () => {
  const opened = change(newGame(null, null), white, "e4");
  expect(() => change(opened, white, "e5")).toThrow("another member must play Black");
  const game = change(opened, black, "e5");
  expect(() => change(game, bystander, "d4")).toThrow("@white plays White");
  expect(() => change(game, bystander, { action: "resign" })).toThrow("Only a player");
  expect(change(game, black, { action: "resign" }).result.score).toBe("1-0");
});

test("a draw takes both players, and a move declines it", () => {
  const draw = { action: "draw" };
  const offered = change(change(change(newGame(white, black), white, draw), white, draw), white, "e4");
  expect(offered.result).toBeNull();
  expect(change(offered, black, draw).result.reason).toBe("Drawn by agreement");
  expect(change(change(offered, black, "e5"), black, draw).result).toBeNull();
});

test("any game of offered moves gives a PGN that loads to the same position", () => {
  const starts = fc.constantFrom(undefined, PROMOTING, CASTLING.replace(" w ", " b ").replace(/1$/, "12"));
  const games = fc.property(starts, fc.array(fc.nat(), { maxLength: 30, size: "max" }), (fen, picks) => {
    let game = newGame(white, black, fen);
    for (const pick of picks) {
      const move = game.legalMoves[pick % game.legalMoves.length];
      if (move)
        game = change(game, game[game.turn], pick % 2 ? move.san : move.from + move.to + (move.promotion ?? ""));
    }
    const pgn = pgnOf(game, "A game", "2027-01-02T00:00:00.000Z");
    const loaded = new Chess();
    loaded.loadPgn(pgn);
    expect([loaded.history(), loaded.fen()]).toEqual([game.moves, game.fen]);
    expect(Math.max(...pgn.split("\n").map(({ length }) => length))).toBeLessThan(80);
  });
  fc.assert(games, { seed: 4, numRuns: 12 });
});

test("whatever is typed is either a legal move or refused with a reason", () => {
  const game = play("e4 d5");
  const typing = fc.string({ unit: fc.constantFrom(..."abde14578NQKxO0-=+ "), minLength: 1, maxLength: 5 });
  const anything = fc.property(typing, (typed) => {
    try {
      expect(game.legalMoves).toContainEqual(change(game, white, typed).lastMove);
    } catch (error) {
      expect(error.code).toBe("illegal_move");
    }
  });
  fc.assert(anything, { seed: 4, numRuns: 100 });
});

test("a title cannot add tags to the PGN", () => {
  expect(pgnOf(newGame(white, black), 'x"]\n[Result "1-0', "2027-01-02")).toContain('[Event "x\\"] [Result \\"1-0"]\n');
});
