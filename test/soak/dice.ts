import { createHash } from "node:crypto";

/** Choices that follow from the seed and the name alone, however the actors that make them are interleaved. */
export function dice(seed, name) {
  let throws = 0;
  const fraction = () => createHash("sha256").update(`${seed} ${name} ${throws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (low, high) => low + Math.floor(fraction() * (high - low));
  return {
    between,
    pick: (items) => items[between(0, items.length)],
    shuffle(items) {
      const left = [...items];
      return items.map(() => left.splice(between(0, left.length), 1)[0]);
    },
  };
}
