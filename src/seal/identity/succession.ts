export interface Rotation {
  oldKey: string;
  newKey: string;
}

/** Who succeeds whom. A key that names two successors is disputed and hands over to neither, whatever their dates. */
export class Succession {
  readonly #named = new Map<string, Set<string>>();
  readonly #namedBy = new Map<string, Set<string>>();

  constructor(rotations: Iterable<Rotation>) {
    for (const { oldKey, newKey } of rotations) {
      this.#named.set(oldKey, (this.#named.get(oldKey) ?? new Set()).add(newKey));
      this.#namedBy.set(newKey, (this.#namedBy.get(newKey) ?? new Set()).add(oldKey));
    }
  }

  successor(key: string): string | undefined {
    const named = this.#named.get(key);
    return named?.size === 1 ? [...named][0] : undefined;
  }

  /** The keys that followed this one, in order. */
  heirs(key: string): string[] {
    return [...reachable(key, (each) => this.#next(each))].slice(1);
  }

  /** The keys that are one identity with this one, itself included. */
  chain(key: string): string[] {
    const predecessors = (each: string) => [...(this.#namedBy.get(each) ?? [])].filter((old) => this.successor(old));
    return [...reachable(key, (each) => [...predecessors(each), ...this.#next(each)])];
  }

  /** Every key that rotations tie to this one, across disputes too. */
  relatives(key: string): string[] {
    return [...reachable(key, (each) => [...(this.#namedBy.get(each) ?? []), ...(this.#named.get(each) ?? [])])];
  }

  isDisputed(key: string): boolean {
    return this.relatives(key).some((each) => (this.#named.get(each)?.size ?? 0) > 1);
  }

  /** Whether `later` may speak for what `earlier` signed. */
  inherits(later: string, earlier: string): boolean {
    return this.heirs(earlier).includes(later) && !this.isDisputed(earlier);
  }

  #next(key: string): string[] {
    const successor = this.successor(key);
    return successor ? [successor] : [];
  }
}

export function reachable(start: string, neighbours: (key: string) => Iterable<string>): Set<string> {
  const found = new Set([start]);
  for (const key of found) for (const neighbour of neighbours(key)) found.add(neighbour);
  return found;
}
