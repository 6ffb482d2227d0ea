import { clsx } from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

const VARIANTS = {
  primary: "bg-accent text-white hover:brightness-110",
  secondary: "bg-ink/7 text-ink hover:bg-ink/12",
  quiet: "text-accent-ink hover:bg-accent-soft",
  danger: "bg-danger-soft text-danger-ink hover:brightness-95",
};

export type ButtonVariant = keyof typeof VARIANTS;

/** For a link that should look like a button. */
export function buttonClass(variant: ButtonVariant = "secondary"): string {
  return clsx(
    "inline-flex min-h-11 shrink-0 select-none items-center justify-center gap-2 rounded-xl px-4 font-medium",
    "disabled:opacity-50 pointer-fine:min-h-9 pointer-fine:rounded-lg pointer-fine:px-3.5 pointer-fine:text-sm",
    VARIANTS[variant],
  );
}

export const iconButtonClass =
  "inline-grid size-11 shrink-0 place-items-center rounded-full text-muted hover:bg-sunken hover:text-ink disabled:opacity-50 pointer-fine:size-9";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: ButtonVariant;
  icon?: LucideIcon;
  busy?: boolean;
}

export function Button({ variant, icon: Icon, busy, className, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" {...rest} disabled={busy || rest.disabled} className={clsx(buttonClass(variant), className)}>
      {busy ? <LoaderCircle className="size-4 animate-spin" /> : Icon && <Icon className="size-4" />}
      {children}
    </button>
  );
}

interface IconButtonProps extends ComponentProps<"button"> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ icon: Icon, label, className, ...rest }: IconButtonProps): ReactNode {
  return (
    <button type="button" aria-label={label} title={label} {...rest} className={clsx(iconButtonClass, className)}>
      <Icon className="size-5" />
    </button>
  );
}
