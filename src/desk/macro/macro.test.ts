import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { setPolicy } from "../config/edit.ts";
import { writeCache } from "../daemon/database.ts";
import { testDesk } from "../desk.fixture.ts";
import { download } from "../public/download.ts";
import { csvSeries } from "../public/series-sources.ts";
import { FEEDS } from "./feeds.ts";

const feed = (id) => FEEDS.find((candidate) => candidate.id === id);
const load = async (id, body) => feed(id).schema.parse(await feed(id).load(() => new Response(body).text()));
const health = (overview, id) => overview.sources.find((source) => source.id === id);
const refresh = (t) => Promise.all(FEEDS.map((source) => t.desk.published.refreshIfDue(source)));

describe.skipIf(!process.env.CANON_REFERENCE_DATA)("feeds saved from their publishers", () => {
  const saved = (name) => readFileSync(`${process.env.CANON_REFERENCE_DATA}/desk/feeds/${name}`);

  test("every BLS event is an instant, on New York's clock in winter and in summer", async () => {
    const { entries, skipped } = await load("bls_calendar", saved("bls.ics"));
    const clock = ({ at }) => new Date(at).toLocaleString("sv", { timeZone: "America/New_York" }).replace(/\D/g, "");
    const stated = [
      ...saved("bls.ics")
        .toString()
        .matchAll(/TZID=US-Eastern:(\d+)T(\d+)/g),
    ].map(([, day, time]) => day + time);
    expect([entries.length, skipped]).toEqual([321, 0]);
    expect(entries.map(clock)).toEqual(stated);
  });

  test("BEA's duplicate is dropped, and the Board's times stay labels", async () => {
    const bea = await load("bea_calendar", saved("bea-release-dates.excerpt.json"));
    expect([bea.entries.length, bea.skipped, bea.entries[0].at]).toEqual([19, 0, "2026-01-08T13:30:00.000Z"]);
    expect(await load("fed_calendar", saved("fed-calendar.excerpt.json"))).toMatchObject({
      skipped: 0,
      entries: [
        { title: "Discussion - Governor Lisa D. Cook", date: "2026-10-01" },
        { time_precision: "source_label", time_label: "2:00 p.m.", at: null },
        { title: "FOMC Meeting", date: "2026-10-28" },
        { time_precision: "date", time_label: null },
      ],
    });
  });

  test.each([
    ["fed_monetary", "fed-press-monetary.xml", "2026-07-29T18:00:00.000Z", "Minutes of the Board's discount rate"],
    ["ecb_press", "ecb-press.xml", "2026-08-13T09:00:00.000Z", "ECB and Frankfurt Radio Symphony"],
  ])("every item of %s is read", async (id, name, firstAt, secondTitle) => {
    const { entries } = await load(id, saved(name));
    expect(entries).toHaveLength(saved(name).toString().split("<item>").length - 1);
    expect([entries[0].at, entries[1].title.slice(0, secondTitle.length)]).toEqual([firstAt, secondTitle]);
  });
});

test("bad items are skipped and counted, and a feed with none usable fails", async () => {
  const item = (link, date = "Mon, 12 Oct 2026 10:00:00 GMT") =>
    `<item><title>A\u001b[2J${"b".repeat(600)}</title><link>${link}</link><pubDate>${date}</pubDate></item>`;
  const rss = (...items) => `<rss><channel>${items.join("")}</channel></rss>`;
  const bad = [item("https://notbea.gov/"), item("http://www.bea.gov/"), item("https://www.bea.gov/", "soon")];
  const { entries, skipped } = await load("bea_news", rss(item("https://www.bea.gov/news"), ...bad));
  expect([entries.map(({ title }) => title), skipped]).toEqual([[`A [2J${"b".repeat(495)}`], 3]);
  await expect(load("bea_news", rss(...bad))).rejects.toThrow();
});

test("the Board's lists and ranges of days are spelled out", async () => {
  const { entries, skipped } = await load(
    "fed_calendar",
    JSON.stringify({ events: [{ title: "A", month: "2026-02", days: "3, 27-29" }] }),
  );
  expect([entries.map(({ date }) => date), skipped]).toEqual([["2026-02-03", "2026-02-27", "2026-02-28"], 1]);
});

test("a series keeps exactly its observed values, whatever marks the gaps", () => {
  const value = fc.oneof(
    fc.integer().map((hundredths) => hundredths / 100),
    fc.constantFrom("", ".", "ND"),
  );
  fc.assert(
    fc.property(fc.array(value, { maxLength: 19 }), fc.constantFrom("\n", "\r\n"), (values, newline) => {
      const text = ["A title", "DATE,OTHER,X", "", ...values.map((cell, day) => `01/${10 + day}/2026,1,${cell}`)].join(
        newline,
      );
      expect(csvSeries(text, "X").map((point) => point.value)).toEqual(
        values.filter((cell) => typeof cell === "number"),
      );
    }),
    { seed: 7 },
  );
});

test("a feed's 403 keeps its dated entries, which go stale after thirty minutes and survive a restart", async () => {
  let isRefused = false;
  const t = await testDesk({
    web: (url) => (isRefused && url.includes("bls.gov") ? new Response("", { status: 403 }) : undefined),
  });
  await refresh(t);
  const entry = (await t.call("macro")).events.find(({ source_id }) => source_id === "bls_calendar");
  expect(entry).toMatchObject({ retrieved_at: "2026-10-13T15:00:00.000Z", source_url: feed("bls_calendar").url });
  isRefused = true;
  for (const [minutes, freshness] of [
    [29, "current"],
    [5, "stale"],
  ]) {
    t.advance(minutes);
    await t.restart();
    await refresh(t);
    const overview = await t.call("macro");
    expect(overview.events).toContainEqual(entry);
    expect(health(overview, "bls_calendar")).toMatchObject({ freshness, failure: { code: "http_403" } });
    expect(health(overview, "bea_calendar")).toMatchObject({ freshness: "current", failure: null });
  }
});

test("a cache is restored only if its source, times and links hold", async () => {
  const t = await testDesk({ web: null });
  const past = "2026-10-13T14:59:00.000Z";
  const stored = (id, { url = feed(id).url, retrieved_at = past, link = feed(id).url } = {}) => {
    const entries = [{ title: "A", date: "2026-10-13", time_precision: "date", at: null, time_label: null, link }];
    return writeCache(t.desk.database, `source ${id}`, {
      url,
      attempted_at: past,
      failure: null,
      good: { retrieved_at, value: { entries, skipped: 0 } },
    });
  };
  await stored("bea_news");
  await stored("fed_monetary", { url: feed("fed_speeches").url });
  await stored("fed_speeches", { retrieved_at: "2026-10-14T00:00:00.000Z" });
  await stored("ecb_press", { link: "https://example.com/" });
  await t.restart();
  expect((await t.call("macro")).publications.map(({ source_id }) => source_id)).toEqual(["bea_news"]);
});

test("a long list says that it is cut, reads fetch nothing, and the owner can switch the sources off", async () => {
  const events = Array.from({ length: 101 }, (_, index) => ({ title: `Event ${index}`, month: "2026-10", days: "13" }));
  const t = await testDesk({ web: (url) => (url.endsWith("calendar.json") ? Response.json({ events }) : undefined) });
  await refresh(t);
  await expect.poll(() => t.desk.published.isRefreshing).toBe(false);
  t.fetched.length = 0;
  t.advance(10);
  expect(await t.call("macro")).toMatchObject({
    events: { length: 100 },
    events_truncated: true,
    window: { start: "2026-10-12", end: "2026-10-20" },
  });
  await setPolicy(t.client.paths.config, "features.public_sources", "off");
  await t.call("brief");
  await refresh(t);
  expect(t.fetched).toEqual([]);
});

test.each([
  ["redirect_refused", () => Response.redirect("https://example.com/")],
  ["redirect_refused", () => Response.redirect("http://www.bls.gov/")],
  ["source_too_large", () => new Response("x".repeat(2 * 1024 * 1024 + 1))],
  ["source_unreachable", (url) => Promise.reject(new Error(url))],
])("a download ends in %s, without naming its address", async (code, reply) => {
  const asked = [];
  const error = await download(async (url) => asked.push(url) && reply(url), "https://www.bls.gov/?t=secret", {
    signal: new AbortController().signal,
  }).catch((cause) => cause);
  expect([error.code, error.message.includes("secret"), asked.length]).toEqual([code, false, 1]);
});
