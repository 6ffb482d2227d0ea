/** About what 4,000 marks in one paragraph cost. */
const BUDGET = 4_000 ** 2;
const DEEPLY_NESTED = /^(?:(?:[ \t]{0,8}(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){32}|[ \t]{200})/m;

/**
 * The parser's time grows with the square of a paragraph's marks, of a word's length and of the number of lines, so one
 * message could freeze every reader's page for minutes. Code is counted too: a forged fence must not be a way round.
 */
export function isTooCostlyToFormat(text: string): boolean {
  const squares = (sizes: number[]): number => sizes.reduce((sum, size) => sum + size ** 2, 0);
  const marks = text.split(/\n\r?\n/).map((paragraph) => paragraph.match(/[[\]*_~<>|`@&\\\n\r]/g)?.length ?? 0);
  const words = text.match(/[!-~]{100,}/g)?.map(({ length }) => length) ?? [];
  const lines = text.split(/\r\n?|\n/).length;
  return squares(marks) + squares(words) + 2 * lines ** 2 > BUDGET || DEEPLY_NESTED.test(text);
}
