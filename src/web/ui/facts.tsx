import { Fragment, type ReactNode } from "react";
import { revealed } from "./words.ts";

/** Names and values in two columns. A fact with no value is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-4 gap-y-1 text-sm">
      {Object.entries(of).map(
        ([name, value]) =>
          value && (
            <Fragment key={name}>
              <dt className="text-muted">{name}</dt>
              <dd className="wrap-anywhere">{value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}

export function Literal({ text }: { text: string }): ReactNode {
  return <code className="wrap-anywhere whitespace-pre-wrap text-[0.8125rem]">{revealed(text)}</code>;
}
