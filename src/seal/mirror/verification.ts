import { HttpError } from "../../http/http-error.ts";
import { Thread } from "../../local/thread.ts";
import { examineDocument } from "../documents/document.ts";
import { nodePrimitives, verifyOffThread } from "../envelope/node-primitives.ts";
import { badSignature, type Examined } from "../envelope/sealing.ts";
import { asRefusal } from "./refusals.ts";
import type { SignatureChecker } from "./seal-signatures.entry.ts";
import { inBatches } from "./tables.ts";

/** A document, or why it is refused. */
export type Verdict = Examined | HttpError;

const EXAMINED_PER_TURN = 25;

export function isDocument(verdict: Verdict): verdict is Examined {
  return !(verdict instanceof HttpError);
}

export async function verifyDocument(value: unknown): Promise<Examined> {
  const examined = examineDocument(value, nodePrimitives);
  for (const signed of examined.signatures) if (!(await verifyOffThread(signed))) throw badSignature();
  return examined;
}

/** Verifies many documents. A thread of its own does so for a quarter less than Node's pool, which takes them singly. */
export class BulkVerifier {
  readonly #thread = new Thread<SignatureChecker>("seal-signatures");

  /** Works through the groups in order without waiting for the caller, so the thread is busy while a commit waits. */
  verifyAhead(groups: unknown[][]): Promise<Verdict[]>[] {
    let examined: Promise<unknown> = Promise.resolve();
    const verifyInTurn = (few: unknown[]): Promise<Verdict[]> => {
      const verdicts = examined.then(() => this.#verify(few));
      // A few at a time, so that other requests get a turn in between.
      examined = examined.then(() => new Promise(setImmediate));
      return verdicts;
    };
    return groups.map((group) => {
      const verdicts = Promise.all(inBatches(group, EXAMINED_PER_TURN).map(verifyInTurn)).then((each) => each.flat());
      verdicts.catch(() => {});
      return verdicts;
    });
  }

  close(): Promise<void> {
    return this.#thread.stop();
  }

  async #verify(values: unknown[]): Promise<Verdict[]> {
    const isBulk = values.length === EXAMINED_PER_TURN;
    if (!isBulk) return Promise.all(values.map((value) => verifyDocument(value).catch(asRefusal)));
    const verdicts = values.map(examineOrRefuse);
    const signatures = verdicts.map((verdict) => (isDocument(verdict) ? verdict.signatures : []));
    const genuine = await this.#thread.call("areGenuine", signatures);
    return verdicts.map((verdict, at) => (genuine[at] ? verdict : asRefusal(badSignature())));
  }
}

function examineOrRefuse(value: unknown): Verdict {
  try {
    return examineDocument(value, nodePrimitives);
  } catch (error) {
    return asRefusal(error);
  }
}
