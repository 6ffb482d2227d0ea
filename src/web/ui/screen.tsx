import { Link, type LinkOptions, useRouter } from "@tanstack/react-router";
import { clsx } from "clsx";
import { ChevronLeft, X } from "lucide-react";
import { type ComponentProps, type ReactNode, useLayoutEffect, useRef } from "react";
import { iconButtonClass } from "./button.tsx";

interface HeaderProps {
  title: ReactNode;
  subtitle?: ReactNode;
  back?: LinkOptions;
  actions?: ReactNode;
}

export const headerClass = "flex h-14 shrink-0 items-center gap-1 border-b bg-surface px-2";

export function Header({ title, subtitle, back, actions }: HeaderProps): ReactNode {
  const listIsBeside = back?.to === "/" || back?.to === "/settings";
  return (
    <header className={headerClass}>
      {back && <BackLink {...back} className={clsx(listIsBeside && "md:hidden")} />}
      <div className={clsx("min-w-0 flex-1", !back && "pl-2", listIsBeside && "md:pl-2")}>
        <h1 className={clsx("truncate font-semibold leading-tight", back || subtitle ? "text-[1rem]" : "text-xl")}>
          {title}
        </h1>
        {subtitle && <p className="truncate text-muted text-xs">{subtitle}</p>}
      </div>
      {actions}
    </header>
  );
}

export function BackLink({
  className,
  ...to
}: LinkOptions & Pick<ComponentProps<"a">, "className" | "onClick">): ReactNode {
  return (
    <Link {...to} activeOptions={{ exact: true }} aria-label="Back" className={clsx(iconButtonClass, className)}>
      <ChevronLeft className="size-6" />
    </Link>
  );
}

/** A header over a scrolling column. */
export function Screen({
  children,
  wide,
  ...header
}: HeaderProps & { wide?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <Header {...header} />
      <Scroller>
        <div className={clsx("mx-auto flex flex-col gap-6 p-4 md:py-6", wide ? "max-w-5xl" : "max-w-2xl")}>
          {children}
        </div>
      </Scroller>
    </div>
  );
}

interface PanelProps extends HeaderProps {
  wide?: boolean;
  /** Covers the room on a desktop too. */
  full?: boolean;
  /** Its children reach its edges. */
  flush?: boolean;
  /** Names what it shows. Another one starts at the top. */
  page?: string;
  /** Stays in view under what scrolls. */
  footer?: ReactNode;
  children: ReactNode;
}

/** A screen that stands beside a room on a desktop, and covers it on a phone. For children of `roomRoute`. */
export function Panel({ children, actions, wide, full, flush, page, footer, ...header }: PanelProps): ReactNode {
  const close = (
    <Link
      from="/rooms/$roomId"
      to="/rooms/$roomId"
      activeOptions={{ exact: true }}
      aria-label="Close"
      className={iconButtonClass}
    >
      <X className="size-5" />
    </Link>
  );
  return (
    <div
      data-panel
      className={clsx(
        "absolute inset-0 z-10 flex flex-col bg-canvas",
        !full && ["lg:static lg:shrink-0 lg:border-l", wide ? "lg:w-[min(44rem,55%)]" : "lg:w-104"],
      )}
    >
      <Header
        {...header}
        actions={
          <>
            {actions}
            {close}
          </>
        }
      />
      <Scroller key={page}>
        {flush ? (
          children
        ) : (
          <div className="flex flex-col gap-6 p-4 pb-[max(1rem,env(safe-area-inset-bottom))]">{children}</div>
        )}
      </Scroller>
      {footer && (
        <div className="flex max-h-1/2 shrink-0 flex-col gap-2 overflow-y-auto border-t bg-surface p-2 pb-[max(0.5rem,env(safe-area-inset-bottom))] empty:hidden">
          {footer}
        </div>
      )}
    </div>
  );
}

/** A list that stands beside its open item on a desktop. A phone shows it only when it is `alone`. */
export function ListPane({ alone, children }: { alone: boolean; children: ReactNode }): ReactNode {
  return (
    <div
      className={clsx(
        "flex min-w-0 flex-col bg-surface max-md:flex-1 md:w-72 md:shrink-0 md:border-r xl:w-80",
        "lg:max-2xl:group-has-data-panel/main:hidden",
        !alone && "max-md:hidden",
      )}
    >
      {children}
    </div>
  );
}

/** How far the screen of each entry in the history was scrolled, so that Back returns to the same place. */
const places = new Map<string | undefined, number>();

function Scroller({ children }: { children: ReactNode }): ReactNode {
  const { history } = useRouter();
  const column = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const top = places.get(history.location.state.__TSR_key);
    if (top) column.current?.scrollTo({ top });
  }, [history]);
  return (
    <div
      ref={column}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onScroll={({ currentTarget }) => places.set(history.location.state.__TSR_key, currentTarget.scrollTop)}
      className="relative min-h-0 flex-1 overflow-y-auto overscroll-contain -outline-offset-2"
    >
      {children}
    </div>
  );
}
