import { clsx } from "clsx";
import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "./button.tsx";

/** Plain HTTP withholds `navigator.clipboard`, but not the older command. */
export async function copyText(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  const supply = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply, { once: true });
  document.execCommand("copy");
}

export function CopyButton({ text, className }: { text: string; className?: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await copyText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1_500);
  }
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? "Copied" : "Copy"}
      data-repeats
      onClick={copy}
      className={clsx("*:size-4", className)}
    />
  );
}

/** A command, link or secret, whole, with a button that copies it. */
export function Copyable({ text, className }: { text: string; className?: string }): ReactNode {
  return (
    <div
      className={clsx("flex items-center gap-1 rounded-xl border bg-sunken py-0.5 pr-0.5 pl-3 text-left", className)}
    >
      <code className="wrap-anywhere min-w-0 flex-1 select-all py-1.5 text-[0.8125rem]">{text}</code>
      <CopyButton text={text} />
    </div>
  );
}
