const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Resolves on Ctrl-C, a closed terminal or a service manager's stop.
 * The handlers stay in place, since npm forwards a second copy of the signal, which must not cut the shutdown short.
 */
export function untilStopped(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of SIGNALS) process.on(signal, () => resolve());
  });
}
