import { type Rotation, reachable, Succession } from "../identity/succession.ts";
import type { Facts } from "./evidence.ts";
import type { KeyGroup } from "./results.ts";

/** Joins keys into identities, by rotation and by account. An identity is named by one of its keys. */
export class Identities {
  readonly succession: Succession;
  readonly #retiredAt = new Map<string, number>();
  readonly #sameAccount = new Map<string, string[]>();
  readonly #resolved = new Map<string, string[]>();

  constructor(rotations: (Rotation & { seq: number })[], groups: KeyGroup[]) {
    this.succession = new Succession(rotations);
    for (const { oldKey, seq } of rotations)
      this.#retiredAt.set(oldKey, Math.min(seq, this.#retiredAt.get(oldKey) ?? seq));
    for (const { keys } of groups) {
      for (const key of keys) this.#sameAccount.set(key, [...(this.#sameAccount.get(key) ?? []), ...keys]);
    }
  }

  of(key: string): string {
    return this.keys(key)[0] ?? key;
  }

  same(a: string, b: string): boolean {
    return this.of(a) === this.of(b);
  }

  keys(key: string): string[] {
    const known = this.#resolved.get(key);
    if (known) return known;
    const keys = [
      ...reachable(key, (each) => [...this.succession.chain(each), ...(this.#sameAccount.get(each) ?? [])]),
    ];
    if (keys.length > 1) for (const each of keys) this.#resolved.set(each, keys);
    return keys;
  }

  /** False for what a key published after its rotation arrived. */
  endorses({ signer, seq, type }: Facts): boolean {
    return type === "key-rotation" || seq < (this.#retiredAt.get(signer) ?? Number.POSITIVE_INFINITY);
  }
}
