import { readFileSync } from "node:fs";
import { testSession } from "../test/seal/mirrors.ts";
import type { Figure } from "./figures.ts";

interface Question {
  half: "tuning" | "held-out";
  kind: "error" | "paraphrase" | "vague" | "unrelated";
  lesson?: string;
  query: string;
  phrasings: string[];
}

export interface Answered extends Question {
  /** Its lesson is among the strong results. */
  strong: boolean;
  /** Its lesson is among the first three, counting weak ones. */
  topThree: boolean;
  empty: boolean;
  characters: number;
}

const { lessons, questions }: { lessons: { id: string; text: string; questions: string[] }[]; questions: Question[] } =
  JSON.parse(readFileSync(new URL("seal-lessons.json", import.meta.url), "utf8"));

/** Remembers the lessons, and asks one half of the questions in brief. */
export async function askLessons(
  half: Question["half"],
  uses: { phrasings?: boolean; questions?: boolean },
): Promise<Answered[]> {
  const { call } = await testSession({});
  const hashes = new Map<string | undefined, string>();
  for (const { id, text, questions } of lessons) {
    hashes.set(id, (await call("remember", { content: text, questions: uses.questions ? questions : undefined })).hash);
  }
  const answered: Answered[] = [];
  for (const question of questions.filter((each) => each.half === half)) {
    const phrasings = uses.phrasings ? question.phrasings : undefined;
    const answer = await call("resolve", { query: question.query, phrasings, detail: "brief" });
    const holds = (hits: { hash: string }[]): boolean => hits.some(({ hash }) => hash === hashes.get(question.lesson));
    answered.push({
      ...question,
      strong: holds(answer.results),
      topThree: holds([...answer.results, ...answer.weak].slice(0, 3)),
      empty: answer.results.length === 0,
      characters: JSON.stringify(answer).length,
    });
  }
  return answered;
}

export async function measureLessons(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, uses] of [
    ["the query alone", {}],
    ["with phrasings", { phrasings: true }],
    ["with lessons' questions", { questions: true }],
    ["with both", { phrasings: true, questions: true }],
  ] as const) {
    const answers = await askLessons("held-out", uses);
    const share = (kind: Question["kind"], outcome: "strong" | "topThree" | "empty"): [number, string] => {
      const asked = answers.filter((each) => each.kind === kind);
      const count = asked.filter((each) => each[outcome]).length;
      return [(count / asked.length) * 100, `${kind} ${count} of ${asked.length}`];
    };
    const characters = Math.round(answers.reduce((sum, each) => sum + each.characters, 0) / answers.length);
    const topThree = [share("paraphrase", "topThree")[1], share("vague", "topThree")[1]].join(", ");
    figures.push({
      what: `of unrelated questions get no strong result, ${name}`,
      value: share("unrelated", "empty")[0],
      unit: "%",
      atLeast: 80,
      beside: `strong: ${share("error", "strong")[1]}; top three: ${topThree}; ${characters} characters an answer`,
    });
  }
  return figures;
}
