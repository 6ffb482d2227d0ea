import { appendFileSync, existsSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { z } from "zod";
import type { Log } from "../../local/log.ts";
import type { TurnEvent } from "../../runtime/runtime.ts";

const TOLD_ENTRIES = 200;
const REQUEST_CHARACTERS = 20_000;
const STEP_CHARACTERS = 500;

const entry = z.union([
  z.object({ asked: z.string() }),
  z.object({ id: z.string(), step: z.string() }),
  z.object({ id: z.string(), failed: z.boolean() }),
  z.object({ requestsWithheld: z.literal(true) }),
]);
type Entry = z.infer<typeof entry>;

const INTRODUCTION =
  "Your owner asked for this earlier, and the turn was stopped or cut short before you could keep any memory of it. " +
  "Steps marked done have happened. Repeat or resume none of it unless the new message asks you to.";

/**
 * What the owner has asked, and the model has done, since the last turn that the session kept. It is written as it
 * happens, so that it outlives a crash, and the next turn is told.
 */
export class UnfinishedWork {
  readonly #path: string;
  readonly #log: Log;
  /** How much of the file is from before the running turn. */
  #earlierBytes = 0;
  /** The running turn's requests that the model has not begun to answer. */
  #unanswered: string[] = [];

  constructor(path: string, log: Log) {
    this.#path = path;
    this.#log = log;
  }

  beginTurn(): void {
    this.#earlierBytes = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
    this.#unanswered = [];
  }

  asked(text: string): void {
    this.#unanswered.push(text);
    this.#append({ asked: text.slice(0, REQUEST_CHARACTERS) });
  }

  hear(event: TurnEvent): void {
    if (event.kind === "tool-started" || event.kind === "text-started") this.#unanswered = [];
    if (event.kind === "tool-ended") this.#append({ id: event.id, failed: event.failed });
    // A subagent's steps can come after its turn was answered.
    if (event.kind !== "tool-started" || event.parentId) return;
    const { title, command, subject } = event.call;
    this.#append({ id: event.id, step: `${title} ${command?.text ?? subject}`.slice(0, STEP_CHARACTERS) });
  }

  /** For a request that the API would refuse again. What was done is still told. */
  withholdRequests(): void {
    this.#append({ requestsWithheld: true });
  }

  /** Forgets what the session now holds: this turn, and the earlier ones if it was told of them. */
  kept({ toldEarlier, answered }: { toldEarlier: boolean; answered: boolean }): void {
    if (toldEarlier || this.#earlierBytes === 0) this.clear();
    else if (existsSync(this.#path)) truncateSync(this.#path, this.#earlierBytes);
    if (!answered) for (const text of this.#unanswered.splice(0)) this.asked(text);
  }

  clear(): void {
    rmSync(this.#path, { force: true });
  }

  /** For the model, if there is anything to tell. */
  describe(): string | undefined {
    const entries = existsSync(this.#path) ? readFileSync(this.#path, "utf8").split("\n").flatMap(entryIn) : [];
    const withheldTo = entries.findLastIndex((each) => "requestsWithheld" in each);
    const ended = new Map(entries.flatMap((each) => ("failed" in each ? [[each.id, each.failed]] : [])));
    const outcome = (id: string): string =>
      ended.has(id) ? (ended.get(id) ? "failed or was refused" : "done") : "unknown: it may have run, or partly";
    const told = entries.flatMap((each, index): object[] => {
      if ("step" in each) return [{ step: each.step, outcome: outcome(each.id) }];
      return "asked" in each && index > withheldTo ? [each] : [];
    });
    const lines = told
      .filter((each, index) => "asked" in each || index >= told.length - TOLD_ENTRIES)
      .slice(-2 * TOLD_ENTRIES)
      .map((each) => JSON.stringify(each));
    return lines.length > 0 ? `<unfinished_turn>\n${INTRODUCTION}\n${lines.join("\n")}\n</unfinished_turn>` : undefined;
  }

  /** Each entry starts a line of its own, so one that a full disk has torn costs only itself. */
  #append(added: Entry): void {
    try {
      appendFileSync(this.#path, `\n${JSON.stringify(added)}`, { mode: 0o600 });
    } catch (err) {
      this.#log.debug({ err }, "A step could not be noted");
    }
  }
}

function entryIn(line: string): Entry[] {
  try {
    return [entry.parse(JSON.parse(line))];
  } catch {
    return [];
  }
}
