import type { ReactNode } from "react";

export function OutsideLink({ href, children }: { href: string | undefined; children: ReactNode }): ReactNode {
  if (!href || !/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
