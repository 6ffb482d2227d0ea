import { expect, test } from "vitest";
import { present } from "../../cli/commands/desk/present.ts";
import { bookSchema, worldOf } from "../../sim/desk/book.ts";
import { NOW } from "../analysis/book.fixture.ts";
import { testDesk } from "../desk.fixture.ts";

const spots = { SPY: 680, AAPL: 232, MSFT: 505, NVDA: 182 };
const spy = (quantity, right, strike, iv, days = 30) => ({ symbol: "SPY", quantity, right, strike, days, iv });

async function deskHolding(cash, positions, options) {
  const t = await testDesk({ world: worldOf(bookSchema.parse({ cash, spots, positions }), NOW), ...options });
  const [brief, { rules }] = await Promise.all([t.call("brief"), t.call("rules")]);
  return { ...t, brief, rule: (name) => rules.find(({ id }) => id === name) };
}

test("put credit spreads beside stocks are no hedge, and earn theta", async () => {
  const stocks = Object.entries({ AAPL: 80, MSFT: 40, NVDA: 100 }).map(([symbol, quantity]) => ({ symbol, quantity }));
  const { brief, rule } = await deskHolding(45_000, [...stocks, spy(-3, "P", 660, 0.19), spy(3, "P", 650, 0.2)]);
  expect(rule("hedge_integrity")).toMatchObject({ status: "watch", observed: 0 });
  expect(brief.ready.hedge_cost.value.premium_base).toBe(0);
  expect(brief.ready.premium_at_risk.value.daily_theta_base).toBeGreaterThan(0);
});

test("an iron condor is named, is no hedge, and loses no more in any scenario than its limit", async () => {
  const legs = [spy(2, "P", 640), spy(-2, "P", 650), spy(-2, "C", 710), spy(2, "C", 720)];
  const { call, brief, rule } = await deskHolding(100_000, legs);
  const [{ kind, max_loss, max_gain }] = (await call("strategies")).strategies;
  expect([kind, max_loss + max_gain, rule("hedge_integrity").observed]).toEqual(["iron_condor", 2000, 0]);
  expect(-brief.lead.value.worst.pnl_base / max_loss).toSatisfy((share) => share > 0.95 && share <= 1);
});

test("short strangles raise the rules and the stance, and lead the brief", async () => {
  const { call, brief, rule } = await deskHolding(103_000, [spy(-8, "P", 640, 0.2), spy(-8, "C", 725, 0.14)]);
  const { scenarios, action } = await call("stress");
  expect(scenarios).toContainEqual({ move: 0, volatility: 0, pnl_base: 0 });
  expect(scenarios).toContainEqual({ move: -0.1, volatility: 0, pnl_base: expect.closeTo(-22_006, 0) });
  expect([action, rule("scenario_loss").status, rule("unlimited_loss").status]).toEqual(["rebalance", "act", "act"]);
  expect(brief.lead.value).toEqual({
    net_liquidation: 100_344,
    cushion_pct: 54.4,
    ...{ delta: 32_060, gamma: -37_387, theta: 152, vega: -527 },
    worst: { move: 0.2, volatility: 0.15, pnl_base: -73_818 },
    releases: ["2026-10-16 CPI", "2026-10-17 FOMC", "2026-10-18 GDP"],
  });
  expect(brief.ready.premium_at_risk.value).toMatchObject({ premium_base: 2656, short_base: 2656 });
  expect(present("brief", brief)).toContain("Releases: Fri CPI, Sat FOMC, Sun GDP");
});

test("the brief names a put about to be assigned, every concentration, and a schedule that it could not read", async () => {
  const positions = [spy(-1, "P", 700, 0.2, 1), { symbol: "AAPL", quantity: 150 }, { symbol: "MSFT", quantity: 70 }];
  const web = (url) => (url.includes("bls.gov") ? new Response("", { status: 403 }) : undefined);
  const { brief } = await deskHolding(30_000, positions, { web });
  const text = present("brief", brief);
  expect(text).toMatch(/act: assignment risk.*buys 100 for 70,000\): 1 day to expiry/);
  expect(text).toMatch(/single name exposure. SPY: [\d.]+% of NLV; MSFT: [\d.]+%; AAPL: [\d.]+%/);
  expect(text).toContain("Releases: Sat FOMC, Sun GDP (without bls calendar)");
});

test("the contact goes to the BLS and to nobody else", async () => {
  const told = new Set();
  const web = (url, { headers }) =>
    void (headers["user-agent"].includes("desk@example.com") && told.add(new URL(url).host));
  const { call } = await testDesk({ config: { contact: "desk@example.com" }, web });
  await call("macro");
  expect([...told]).toEqual(["www.bls.gov"]);
});

test.each([
  [/price of TSLA/, [{ symbol: "tsla", quantity: 1 }]],
  [/needs right, strike and days/, [{ symbol: "SPY", quantity: 1, strike: 600 }]],
  [/as a fraction/, [spy(1, "C", 700, 20)]],
  [/whole contracts/, [spy(0.5, "C", 700)]],
  [/two values of iv/, [spy(1, "C", 700, 0.2), spy(1, "C", 700, 0.3)]],
  [/expiry/, [{ ...spy(1, "C", 700), expiry: "2027-01-15" }]],
])("a book is refused with its fault: %s", (message, positions) => {
  expect(() => bookSchema.parse({ cash: 0, spots, positions })).toThrow(message);
});

test("two lots of one contract are one position, however they are spelled", () => {
  const positions = [spy(1, "C", 700), { ...spy(2, "call", 700), symbol: " spy" }];
  expect(worldOf(bookSchema.parse({ cash: 0, spots, positions }), NOW).positions).toMatchObject([{ quantity: 3 }]);
});
