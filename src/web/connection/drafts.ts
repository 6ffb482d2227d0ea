import { useMemo } from "react";
import type { z } from "zod";
import { create } from "zustand";
import { toast } from "../ui/toast.tsx";
import { session, sessionStands } from "./session.ts";

const PREFIX = "canon.draft.v1.";

/** The JSON of each draft that this page has touched, so that typing goes on even when the storage is full. */
const useHeld = create<Record<string, string | null>>(() => ({}));

window.addEventListener("storage", ({ key }) => {
  if (key?.startsWith(PREFIX)) useHeld.setState({ [key]: localStorage.getItem(key) });
});

/**
 * `useState` for what a person types into a form. It is stored at every key and shared by this browser's tabs, until it
 * is set to undefined. `name` says which form, and of what: `caption.IMAGE`.
 */
export function useDraft<Value>(
  name: string,
  schema: z.ZodType<Value>,
): [Value | undefined, (value: Value | undefined) => void] {
  const json = useHeld((held) => jsonOf(name, held));
  return [useMemo(() => parse(json, schema), [json, schema]), (value) => keepDraft(name, value)];
}

export function readDraft<Value>(name: string, schema: z.ZodType<Value>): Value | undefined {
  return parse(jsonOf(name, useHeld.getState()), schema);
}

export function keepDraft(name: string, value: unknown): void {
  const key = PREFIX + name;
  const json = value === undefined ? null : JSON.stringify(value);
  useHeld.setState({ [key]: json });
  try {
    if (json === null) localStorage.removeItem(key);
    else if (!session || sessionStands()) localStorage.setItem(key, json);
  } catch {
    toast("This browser's storage is full, so what you type will not outlast a reload.");
  }
}

/** Empties a form at once, while what is stored of it stays until the next `keepDraft`. */
export function hideDraft(name: string): void {
  useHeld.setState({ [PREFIX + name]: null });
}

/** The name under which a form keeps the id of a write that the hub has not confirmed. */
export const unconfirmed = (name: string): string => `${name}.unconfirmed`;

export function discardDraft(name: string): void {
  keepDraft(name, undefined);
  keepDraft(unconfirmed(name), undefined);
}

function jsonOf(name: string, held: Record<string, string | null>): string | null {
  const json = held[PREFIX + name];
  return json === undefined ? localStorage.getItem(PREFIX + name) : json;
}

function parse<Value>(json: string | null, schema: z.ZodType<Value>): Value | undefined {
  return json === null ? undefined : schema.safeParse(JSON.parse(json)).data;
}
