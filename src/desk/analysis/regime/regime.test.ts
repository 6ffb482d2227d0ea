import { expect, test } from "vitest";
import { sessionsFrom } from "../../../calendar/sessions.ts";
import { mapValues } from "../../collections.ts";
import { DEFAULT_POLICY } from "../../config/default-policy.ts";
import { unavailable } from "../../quality.ts";
import { bookOf, NOW, option, SOUND, stock, TODAY } from "../book.fixture.ts";
import { assessStress } from "../stress.ts";
import { assessRegime } from "./regime.ts";
import { indicatorRows } from "./rows.ts";
import { withPublishedCloses } from "./series.ts";

const DATES = [...sessionsFrom("us", TODAY, -1)]
  .slice(0, 260)
  .map(({ date }) => date)
  .reverse();
const CALM = { vix: 16, vix3m: 20, vvix: 80, hyg: 100, spy: 100, hy_spread: 3, paper: 4, bill: 4, usd_jpy: 100 };

/** Each series is flat and calm, then ends in the values given. `null` is a series that cannot be had. */
function regimeOf({ today = [0, 0], behind = {}, level = {}, ...endings } = {}) {
  const series = mapValues({ ...CALM, ...level }, (calm, name) => {
    if (endings[name] === null) return unavailable("test", { code: "gateway_unavailable", message: "Down." });
    const dates = DATES.slice(0, DATES.length - (behind[name] ?? 0));
    return {
      value: dates.map((date, index) => ({ date, value: endings[name]?.at(index - dates.length) ?? calm })),
      quality: SOUND,
    };
  });
  const tape = { spy_change_pct: today[0], vix_change_pct: today[1], quality: SOUND };
  return assessRegime(indicatorRows(series, DEFAULT_POLICY.regime, NOW), tape, DEFAULT_POLICY.regime);
}

// biome-ignore format: worked examples, an indicator at a time
test.each([
  ["vix_term", "green", { vix: [18.39] }], ["vix_term", "yellow", { vix: [18.4] }], ["vix_term", "yellow", { vix: [20] }], ["vix_term", "red", { vix: [20.01] }],
  ["vix_term", "red", { vix: [20.99] }], ["vix_term", "confirmed", { vix: [21] }], ["vix_term", "confirmed", { vix: [20.01, 20.01] }],
  ["vix_term", "confirmed", { vix: [21, 19.6] }], ["vix_term", "yellow", { vix: [21, 19.59] }],
  ["vvix", "green", { vvix: [89.9] }], ["vvix", "yellow", { vvix: [90] }], ["vvix", "yellow", { vvix: [110] }], ["vvix", "red", { vvix: [110.1] }],
  ["vvix", "red", { vvix: [119.9] }], ["vvix", "confirmed", { vvix: [120] }], ["vvix", "confirmed", { vvix: [111, 111] }],
  ["vvix", "red", { vvix: [111, 105] }], ["vvix", "yellow", { vvix: [111, 104.9] }],
  ["vvix", "green", { behind: { vvix: 2 } }], ["vvix", "unranked", { behind: { vvix: 3 } }], ["vvix", "red", { vvix: [130], behind: { vvix: 3 } }],
  ["hyg", "green", { hyg: [100] }], ["hyg", "yellow", { hyg: [99.9], spy: [96.9] }], ["hyg", "red", { hyg: [99.9], spy: [97] }],
  ["hyg", "red", { hyg: [99.8, 99.8] }], ["hyg", "confirmed", { hyg: [99.7, 99.7] }], ["hyg", "red", { hyg: [99] }], ["hyg", "confirmed", { hyg: [98.9] }],
  ["hyg", "green", { hyg: [98.9, 100] }], ["hyg", "unranked", { spy: null }],
  ["hy_spread", "green", { level: { hy_spread: 3.99 } }], ["hy_spread", "yellow", { level: { hy_spread: 4 } }],
  ["hy_spread", "yellow", { level: { hy_spread: 5.5 } }], ["hy_spread", "confirmed", { level: { hy_spread: 5.51 } }],
  ["hy_spread", "green", { hy_spread: [3.49] }], ["hy_spread", "yellow", { hy_spread: [3.5] }], ["hy_spread", "yellow", { hy_spread: [3.99] }], ["hy_spread", "confirmed", { hy_spread: [4] }],
  ["hy_spread", "confirmed", { hy_spread: [4, 3.85] }], ["hy_spread", "yellow", { hy_spread: [4, 3.84] }],
  ["hy_spread", "confirmed", { level: { hy_spread: 5.6 }, hy_spread: [5.25] }], ["hy_spread", "yellow", { level: { hy_spread: 5.6 }, hy_spread: [5.24] }],
  ["funding", "green", { paper: [4.24] }], ["funding", "yellow", { paper: [4.25] }], ["funding", "yellow", { paper: [4.75] }], ["funding", "confirmed", { paper: [4.76] }],
  ["funding", "confirmed", { paper: [4.76, 4.65] }], ["funding", "yellow", { paper: [4.76, 4.64] }],
  ["funding", "green", { behind: { paper: 5 } }], ["funding", "unranked", { behind: { paper: 6 } }],
  ["yen", "green", { usd_jpy: [99.01] }], ["yen", "yellow", { usd_jpy: [99] }], ["yen", "yellow", { usd_jpy: [98] }], ["yen", "confirmed", { usd_jpy: [97.99] }],
  ["yen", "confirmed", { usd_jpy: [97, 98.5] }], ["yen", "yellow", { usd_jpy: [97, 98.51] }], ["yen", "unranked", { behind: { usd_jpy: 1 } }],
])("%s is %s with %j", (name, expected, market) => {
  const { band, eligibility } = regimeOf(market).indicators.find((row) => row.name === name);
  expect(eligibility.eligible ? "confirmed" : band).toBe(expected);
});

const ONE_RED = { paper: [5] };
const TWO_RED = { ...ONE_RED, hy_spread: [6] };
const ONE_YELLOW = { vvix: [95] };
const TWO_YELLOW = { ...ONE_YELLOW, paper: [4.5] };

// biome-ignore format: worked examples, a stage at a time
test.each([
  ["quiet observe", {}], ["quiet observe", { paper: null }], ["data_quality watch", { paper: null, usd_jpy: null }], ["data_quality watch", { vvix: null, hyg: null }],
  ["panic act", { ...TWO_RED, usd_jpy: [97] }], ["panic urgent", { ...TWO_RED, vix: [22] }],
  ["panic urgent", { ...ONE_RED, today: [-4, 0] }], ["confirmed_stress act", { ...ONE_RED, today: [-3.99, 0] }],
  ["panic urgent", { today: [-7, 0] }], ["early_warning watch", { today: [-6.99, 0] }],
  ["confirmed_stress watch", TWO_RED], ["confirmed_stress act", { ...TWO_RED, today: [0, 10] }],
  ["confirmed_stress act", { ...ONE_RED, today: [-2.5, 0] }], ["early_warning watch", { ...ONE_RED, today: [-2.49, 0] }],
  ["confirmed_stress act", { ...ONE_RED, today: [0, 20] }], ["early_warning watch", { ...ONE_RED, today: [0, 19.9] }],
  ["confirmed_stress act", { ...TWO_YELLOW, today: [-4, 0] }], ["early_warning watch", { ...ONE_YELLOW, today: [-4, 0] }],
  ["early_warning watch", { ...TWO_YELLOW, usd_jpy: [99] }], ["quiet observe", TWO_YELLOW],
  ["early_warning watch", { today: [-1.5, 0] }], ["early_warning watch", { today: [0, 10] }], ["quiet observe", { today: [-1.49, 9.9] }],
  ["opportunity observe", { ...ONE_YELLOW, today: [1.5, -10] }], ["quiet observe", { today: [1.49, -10] }], ["quiet observe", { today: [1.5, -9.9] }],
  ["stabilization observe", { ...TWO_YELLOW, today: [1.5, -10] }], ["stabilization observe", { ...ONE_YELLOW, today: [1, 0] }],
  ["stabilization observe", { ...ONE_YELLOW, today: [0, -10] }], ["quiet observe", { ...ONE_YELLOW, today: [0.99, -9.9] }],
  ["quiet observe", { usd_jpy: [97] }], ["quiet observe", { hyg: [98] }], ["confirmed_stress watch", { ...ONE_RED, usd_jpy: [97] }],
  ["quiet observe", { vvix: [119], today: [-0.99, 0] }], ["early_warning watch", { vvix: [119], today: [-1, 0] }], ["early_warning watch", { vvix: [120] }],
])("the stage is %s with %j", (expected, market) => {
  const { stage, severity } = regimeOf(market).lifecycle;
  expect(`${stage} ${severity}`).toBe(expected);
});

test("one impaired cluster degrades readiness", () => {
  expect([{}, { paper: null }].map((market) => regimeOf(market).lifecycle.readiness)).toEqual(["ready", "degraded"]);
});

test("published closes stand in only where they reach further", () => {
  const [monday, tuesday] = DATES.slice(-2).map((date) => ({ value: [{ date, value: 1 }], quality: SOUND }));
  expect(withPublishedCloses(tuesday, monday)).toBe(tuesday);
  expect(withPublishedCloses(unavailable("gateway", {}), monday)).toBe(monday);
});

const [QUIET, STRESSED] = [regimeOf(), regimeOf(TWO_RED)];
const stressOf = (legs, account, regime = QUIET) => assessStress(bookOf(legs, account), regime, DEFAULT_POLICY);
const cushion = (excess_liquidity) => ({ totals: { excess_liquidity } });
const gross = (gross_position_value) => ({ totals: { gross_position_value } });
const pair = (long, short) => [stock(long), stock(-short, { symbol: "XYZ" })];

// biome-ignore format: worked examples, a signal at a time
test.each([
  ["margin_cushion", "ok", [], cushion(35_000)], ["margin_cushion", "watch", [], cushion(34_999)], ["margin_cushion", "watch", [], cushion(20_000)],
  ["margin_cushion", "act", [], cushion(19_999)], ["margin_cushion", "act", [], cushion(10_000)], ["margin_cushion", "urgent", [], cushion(9_999)],
  ["margin_cushion", "unknown", [], cushion(null)], ["look_ahead_cushion", "act", [], { totals: { look_ahead_excess_liquidity: 19_999 } }],
  ["daily_loss", "ok", [], { daily: -4_999 }], ["daily_loss", "watch", [], { daily: -5_000 }], ["daily_loss", "watch", [], { daily: -9_999 }], ["daily_loss", "act", [], { daily: -10_000 }],
  ["gross_exposure", "ok", [], gross(149_999)], ["gross_exposure", "watch", [], gross(150_000)],
  ["gross_exposure", "ok", [], gross(99_999), STRESSED], ["gross_exposure", "act", [], gross(100_000), STRESSED],
  ["gross_exposure", "act", [], gross(149_999), STRESSED], ["gross_exposure", "urgent", [], gross(150_000), STRESSED],
  ["net_delta", "ok", [stock(1249)]], ["net_delta", "watch", [stock(1250)]], ["net_delta", "unknown", [option(1, { delta: null })]],
  ["net_delta", "ok", [stock(799)], {}, STRESSED], ["net_delta", "act", [stock(800)], {}, STRESSED],
  ["net_delta", "act", [stock(1249)], {}, STRESSED], ["net_delta", "urgent", [stock(1250)], {}, STRESSED],
  ["gross_delta", "ok", pair(750, 749)], ["gross_delta", "watch", pair(750, 750)],
  ["gross_delta", "ok", pair(500, 499), {}, STRESSED], ["gross_delta", "act", pair(500, 500), {}, STRESSED],
  ["gross_delta", "act", pair(750, 749), {}, STRESSED], ["gross_delta", "urgent", pair(750, 750), {}, STRESSED],
  ["single_name", "unlisted", [stock(349)]], ["single_name", "watch", [stock(350)]],
  ["name_loss", "unlisted", [stock(1, { pnl: -1_999 })]], ["name_loss", "watch", [stock(1, { pnl: -2_000 })]],
  ["name_loss", "watch", [stock(1, { pnl: -4_999 })]], ["name_loss", "act", [stock(1, { pnl: -5_000 })]],
  ["expiring_delta", "ok", [option(4, { dte: 7 })]], ["expiring_delta", "watch", [option(5, { dte: 7 })]], ["expiring_delta", "watch", [option(9, { dte: 7 })]],
  ["expiring_delta", "act", [option(10, { dte: 7 })]], ["expiring_delta", "ok", [option(10, { dte: 8 })]],
].map(([name, level, ...inputs]) => ({ name, level, inputs })))("stress: $name is $level (example %#)", ({ name, level, inputs: [legs, account, regime] }) => {
  expect(stressOf(legs, account, regime).signals.find((signal) => signal.name === name)?.level ?? "unlisted").toBe(level);
});

const readAgo = (minutes) => ({ quality: { ...SOUND, as_of: new Date(NOW - minutes * 60_000).toISOString() } });

// biome-ignore format: worked examples
test.each([
  ["stand_down none low", [], {}, {}], ["rebalance none high", [stock(350)], {}, {}], ["watch none medium", [], cushion(30_000), {}],
  ["defend confirmed high", [stock(350)], {}, TWO_RED], ["watch confirmed low", [], {}, TWO_RED], ["watch partial high", [stock(350)], {}, ONE_RED],
  ["watch confirmed low", [], {}, { today: [-2.5, 10] }], ["watch partial low", [], {}, { today: [-2.49, 19.9] }], ["watch partial low", [], {}, { today: [-2.5, 9.9] }],
  ["watch confirmed low", [], {}, { today: [-1.5, 20] }], ["watch partial low", [], {}, { today: [-1.49, 20] }],
  ["deploy none low", [], {}, { today: [1.5, -10] }], ["confirm_inputs blocked low", [], {}, { paper: null, usd_jpy: null }],
  ["rebalance none high", [stock(350)], {}, { paper: null }], ["confirm_inputs none unknown", [], cushion(null), {}],
  ["stand_down none low", [], readAgo(10), {}], ["confirm_inputs none low", [], readAgo(11), {}],
])("stress: the stance is %s (example %#)", (expected, legs, account, market) => {
  const { action, market_confirmation, portfolio_fit } = stressOf(legs, account, regimeOf(market));
  expect(`${action} ${market_confirmation} ${portfolio_fit}`).toBe(expected);
});

test("stress: Greeks on fewer than four options in five degrade it", () => {
  const health = (known) => stressOf([...Array(known).fill(option(1)), option(1, { delta: null })]).input_health.greeks;
  expect([health(4), health(3)]).toEqual(["ok", "degraded"]);
});

test("stress: an exposure that cannot be measured is missing, not zero", () => {
  const unknown = stressOf([option(1, { delta: null, dte: 3 })]).signals.filter(({ level }) => level === "unknown");
  expect(Object.fromEntries(unknown.map(({ name, observed }) => [name, observed]))).toEqual({
    net_delta: null,
    gross_delta: null,
    expiring_delta: null,
    single_name: null,
  });
});

test("a tape that is not known is not called calm", () => {
  expect(regimeOf().lifecycle.reason).toContain("calm");
  expect(regimeOf({ today: [null, 0] }).lifecycle.reason).not.toContain("calm");
});
