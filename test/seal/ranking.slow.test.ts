import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { generateKeypair, signRotation } from "../../src/seal/index.ts";
import { citing, note, outcome, sign, testMirror } from "./mirrors.ts";

const [ada, ben, cat] = [generateKeypair(), generateKeypair(), generateKeypair()];

const FOUND_BY = {
  "TypeError: Cannot read properties of undefined (reading 'map')":
    "Cannot read properties of undefined when calling map on a pending query",
  "src/hub/start-hub.ts": "The listener is opened in src/hub/start-hub.ts",
  "user by id": "Cache getUserById per request",
  parseHTTPResponse: "How to parse an HTTP response by hand",
  '"connection reset"': "A connection reset from the proxy",
  "cafe creme": "Un café crème",
  GRÜSSE: "Grüße aus Köln",
  连接超时: "数据库连接超时的解决办法",
  メモリリーク: "サーバーのメモリリークを直す",
  "why can't migrations run?": "A migration that never runs",
};

describe("search", () => {
  describe("queries", () => {
    let mirror;
    beforeAll(async () => {
      mirror = await testMirror();
      const others = ["Reset the connection pool", "Start the hub from src", "设置日志级别", "ログの設定"];
      await mirror.add(...[...others, ...Object.values(FOUND_BY)].map((title) => note(ada, title)));
    });

    test.each(Object.entries(FOUND_BY))("%s", async (query, title) => {
      expect((await mirror.titles(query))[0]).toBe(title);
    });

    test("no text is a syntax error", async () => {
      const piece = fc.oneof(
        fc.string({ unit: "binary" }),
        fc.constantFrom('"', "NEAR(", " AND ", "title:", "*", "^", "\0"),
      );
      const asking = fc.asyncProperty(fc.array(piece), async (pieces) => {
        expect(await mirror.titles(`café ${pieces.join("")}`, { limit: 50 })).toContain("Un café crème");
      });
      await fc.assert(asking, { numRuns: 40 });
    });
  });

  test("a thousand fresh keys praising a document do not move it, and one trusted outcome does", async () => {
    const mirror = await testMirror();
    const [praised, rival] = [note(ada, "Flaky test A"), note(ben, "Flaky test B")];
    await mirror.add(rival, praised);
    const ranking = async () =>
      (await mirror.client.resolve("flaky test")).map(({ hash, score, groundingDepth }) => ({
        hash,
        score,
        groundingDepth,
      }));
    const before = await ranking();
    const praise = (_, at) =>
      at % 2
        ? outcome(generateKeypair(), praised)
        : sign(generateKeypair(), "review", { targetHash: praised.hash, verdict: "pass" });
    await mirror.add(...Array.from({ length: 1000 }, praise));
    expect(await ranking()).toEqual(before);
    await mirror.add(outcome(mirror.root, praised));
    expect((await ranking())[0]).toMatchObject({ hash: praised.hash, groundingDepth: 0 });
  });

  test("one vote counts per identity and target, and none for one's own", async () => {
    const mirror = await testMirror();
    const { root } = mirror;
    const [theirs, own] = [note(ada, "Theirs"), note(root, "Own")];
    await mirror.add(
      theirs,
      own,
      outcome(root, theirs),
      signRotation(root, cat, "scheduled"),
      outcome(cat, theirs),
      outcome(cat, own),
    );
    expect((await mirror.client.standing(theirs.hash)).signals.successes).toBe(1);
    expect(await mirror.client.standing(own.hash)).toMatchObject({ groundingDepth: null, signals: { successes: 0 } });
    const weights = await Promise.all(
      [cat, ada, ben].map(async ({ did }) => (await mirror.client.profile(did)).weight),
    );
    expect(weights).toEqual([1, 0.5, 0]);
  });

  test("grounding follows supporting citations, with corroboration and utility beside it", async () => {
    const mirror = await testMirror("sqlite", { roots: [cat.did] });
    const tested = note(ada, "Tested");
    const near = note(cat, "Near", "Near", citing(tested, "supports"));
    const far = note(ben, "Far", "Far", citing(near, "extends"));
    const against = note(ben, "Against", "Against", citing(tested, "contradicts"));
    const trace = sign(cat, "trace", { goal: "Ship", steps: [], success: true, ...citing(tested, "uses") });
    await mirror.add(tested, near, far, against, trace, outcome(mirror.root, tested));
    const standings = await Promise.all([tested, near, far, against].map(({ hash }) => mirror.client.standing(hash)));
    expect(standings.map(({ groundingDepth }) => groundingDepth)).toEqual([0, 1, 2, null]);
    expect(standings[0].signals).toMatchObject({ corroboration: 1, utility: 1 });
  });

  test("what is superseded or failing is marked and ranks below the rest, but not on a stranger's word", async () => {
    const mirror = await testMirror();
    const [old, broken] = [note(ada, "Old cache cache"), note(ada, "Broken cache cache")];
    const current = note(ada, "New", "A longer way to set up the cache", citing(old, "supersedes"));
    const usurper = note(ben, "Usurper", "Mine", citing(current, "supersedes"));
    await mirror.add(old, broken, current, usurper, outcome(mirror.root, broken, false));
    const results = await mirror.client.resolve("cache");
    expect(results[0]).toMatchObject({ hash: current.hash, marks: [] });
    expect(results.flatMap(({ marks }) => marks).sort()).toEqual(["failing", "superseded"]);
  });
});
