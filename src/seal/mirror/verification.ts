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

  /** A few at a time, so that other requests get a turn in between. */
  async verify(values: unknown[] = []): Promise<Verdict[]> {
    if (values.length < EXAMINED_PER_TURN)
      return Promise.all(values.map((value) => verifyDocument(value).catch(asRefusal)));
    const checking: Promise<Verdict[]>[] = [];
    for (const few of inBatches(values, EXAMINED_PER_TURN)) {
      const checked = this.#checkSignatures(few.map(examineOrRefuse));
      checked.catch(() => {});
      checking.push(checked);
      await new Promise(setImmediate);
    }
    return (await Promise.all(checking)).flat();
  }

  close(): Promise<void> {
    return this.#thread.stop();
  }

  async #checkSignatures(verdicts: Verdict[]): Promise<Verdict[]> {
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
