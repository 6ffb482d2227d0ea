import { randomBytes } from "node:crypto";

/** Unguessable, and tells at a glance what it names: `room_3f9c…`. */
export function newId(kind: string): string {
  return `${kind}_${randomBytes(12).toString("hex")}`;
}

export function now(): string {
  return new Date().toISOString();
}

export function fromNow(milliseconds: number): string {
  return new Date(Date.now() + milliseconds).toISOString();
}
