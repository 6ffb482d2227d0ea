import { linksOf, REFERENCE_RELATIONS } from "../documents/links.ts";
import { isOfType } from "../documents/payloads.ts";
import { type Envelope, signerOf } from "../envelope/envelope.ts";
import type { Primitives } from "../envelope/sealing.ts";
import { Succession } from "../identity/succession.ts";
import type { IndexQuery } from "./wire.ts";

/** Whether a genuine document is also one that was asked for. */
export function matchesQuery(envelope: Envelope, query: IndexQuery, primitives: Primitives): boolean {
  const among = (wanted: string | string[] | undefined, has: () => string[]): boolean =>
    wanted === undefined || has().some((each) => [wanted].flat().includes(each));
  const linked =
    (...relations: string[]) =>
    (): string[] =>
      linksOf(envelope, primitives).flatMap(({ relation, target }) => (relations.includes(relation) ? target : []));
  return (
    among(query.type, () => [envelope.type]) &&
    among(query.author, () => [envelope.author, signerOf(envelope)]) &&
    among(query.replyTo, linked("replies-to")) &&
    among(query.to, linked("to")) &&
    among(query.mentions, linked("to", "mentions")) &&
    among(query.references, linked(...REFERENCE_RELATIONS)) &&
    among(query.digest, linked("digest"))
  );
}

/** Whether these hold `hash`, once each, and each after the first replies to an earlier one. */
export function isThreadAround(hash: string, envelopes: Envelope[]): boolean {
  const earlier = new Set<string | undefined>();
  for (const envelope of envelopes) {
    if (earlier.has(envelope.hash) || (earlier.size > 0 && !earlier.has(envelope.replyTo))) return false;
    earlier.add(envelope.hash);
  }
  return earlier.has(hash);
}

export function successionOf(rotations: Envelope[]): Succession {
  return new Succession(
    rotations.flatMap((each) =>
      isOfType(each, "key-rotation") ? { oldKey: signerOf(each), newKey: each.payload.newDid } : [],
    ),
  );
}
