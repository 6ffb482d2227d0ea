import type { ReactNode } from "react";
import { create } from "zustand";
import { inPlainWords } from "./words.ts";

const useToast = create<{ text?: string }>(() => ({}));
let hiding: ReturnType<typeof setTimeout> | undefined;

/** A passing word on an action that has no place of its own to report in. */
export function toast(what: string | Error): void {
  useToast.setState({ text: typeof what === "string" ? what : inPlainWords(what) });
  clearTimeout(hiding);
  hiding = setTimeout(() => useToast.setState({ text: undefined }), 5_000);
}

export function Toasts(): ReactNode {
  const { text } = useToast();
  return (
    <div
      role="status"
      className="pointer-events-none fixed inset-x-4 top-[calc(4.5rem+env(safe-area-inset-top))] z-50 flex justify-center"
    >
      {text && <p className="max-w-md rounded-xl bg-ink px-4 py-2.5 text-sm text-surface shadow-lg">{text}</p>}
    </div>
  );
}
