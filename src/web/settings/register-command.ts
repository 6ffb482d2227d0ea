import type { Author } from "../../protocol/accounts.ts";

export function registerCommand(owner: Author): string {
  return `canon register --hub ${location.origin} --owner ${owner.handle} --name Claude`;
}
