import type { Result } from "../../../../desk/answers/answers.ts";
import { amount, pct, table, time, words } from "../table.ts";

export function technical({ benchmark, rows }: Result<"technical">): string[] {
  return [
    table(
      [
        "Symbol",
        "Price",
        "Trend",
        "To SMA50",
        "To SMA200",
        "21 bars",
        "63 bars",
        `Over ${benchmark}`,
        "ATR",
        "As of",
        "Data",
      ],
      rows.map((row) => [
        row.symbol,
        amount(row.price),
        words(row.trend),
        ...[
          row.above_sma50_pct,
          row.above_sma200_pct,
          row.return_21_pct,
          row.return_63_pct,
          row.relative_strength_63,
          row.atr14_pct,
        ].map(pct),
        row.price_as_of,
        words(row.data_quality),
      ]),
    ),
  ];
}

export function calendar({ market, timezone, at, is_open, session, sessions, notes }: Result<"calendar">): string[] {
  const weekday = (date: string): string => new Date(date).toUTCString().slice(0, 3);
  const rows = sessions.map((day) => [
    `${weekday(day.date)} ${day.date}`,
    words(day.state),
    "open" in day ? `${day.open.slice(11, 16)}–${day.close.slice(11, 16)}` : "",
    day.reason ?? "",
  ]);
  const state = session.state === "unknown" ? "unknown" : is_open ? "open" : "closed";
  return [
    `${market} is ${state} at ${time(at)}. Hours are in ${timezone}.`,
    table(["Date", "State", "Hours", ""], rows),
    notes.join("\n"),
  ];
}

export function regime({ lifecycle, composite, indicators, scope }: Result<"regime">): string[] {
  const rows = indicators.map(({ name, cluster, band, eligibility, reading, as_of, status }) => [
    cluster,
    words(name),
    eligibility.eligible ? "red, confirmed" : band,
    reading &&
      Object.entries(reading)
        .map(([figure, value]) => `${words(figure)} ${amount(value)}`)
        .join(", "),
    as_of,
    status,
  ]);
  return [
    `${words(lifecycle.stage).toUpperCase()} (${lifecycle.severity}). ${lifecycle.reason}`,
    table(["Cluster", "Indicator", "Band", "Reading", "As of", "Status"], rows),
    `${composite.ranked} clusters ranked; readiness is ${lifecycle.readiness}. ${scope.note}`,
  ];
}

export function macro(result: Result<"macro">): string[] {
  const { window, events, publications, sources } = result;
  const more = (isTruncated: boolean): string => (isTruncated ? "\nThere are more than are listed." : "");
  const when = ({ at, date, time_label }: (typeof events)[number]): string =>
    at ? time(at) : `${date} ${time_label ?? ""}`;
  const list = (entries: typeof events): string =>
    table(
      null,
      entries.map((entry) => [when(entry), entry.source_id, entry.title]),
      "None are listed.",
    );
  return [
    `Scheduled from ${window.start} to ${window.end}\n${list(events)}${more(result.events_truncated)}`,
    `Published lately\n${list(publications)}${more(result.publications_truncated)}`,
    table(
      ["Source", "Freshness", "Read", "Last failure"],
      sources.map((source) => [source.name, source.freshness, time(source.retrieved_at), source.failure?.code ?? ""]),
    ),
  ];
}
