import { type ReactNode, useEffect, useState } from "react";

/** "4s", "2m 05s", "1h 12m". */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const pair = (count: number): [number, string] => [Math.floor(count / 60), String(count % 60).padStart(2, "0")];
  if (seconds < 60) return `${seconds}s`;
  const [minutes, rest] = pair(seconds);
  return minutes < 60 ? `${minutes}m ${rest}s` : `${pair(minutes).join("h ")}m`;
}

/** Counts up each second. It shows nothing for the first `afterMs`. */
export function Elapsed({ since, afterMs = 0 }: { since: string; afterMs?: number }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1_000);
    return () => clearInterval(timer);
  }, []);
  const ms = Math.max(0, now - Date.parse(since));
  return ms >= afterMs && <span className="tabular-nums">{duration(ms)}</span>;
}
