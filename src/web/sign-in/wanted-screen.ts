/** The sign-in page, which then leads back to the screen that this page is on. */
export function signInAddress(): string {
  const next = location.pathname + location.search;
  return next === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next })}`;
}

/** On the sign-in page, the screen that was asked for. It is always one of this hub's. */
export function wantedScreen(): string | undefined {
  const next = new URLSearchParams(location.search).get("next");
  return next?.startsWith("/") ? location.origin + next : undefined;
}
