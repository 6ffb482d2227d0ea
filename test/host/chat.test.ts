import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { applyUpdate } from "../../src/protocol/live-turn.ts";
import { quickAgent } from "../harness/agent.ts";
import { deferred } from "../harness/hub.ts";
import { call, pause, say } from "../harness/model.ts";

describe("an owner's chat", () => {
  let t;
  const inProject = (name) => join(t.project, name);
  beforeAll(async () => {
    t = await quickAgent({ files: { "notes.txt": "one\ntwo\n" } });
  });

  test("messages sent together run one at a time, each answer tied to its message", async () => {
    const texts = ["first", "second", "third"];
    for (const text of texts) t.model.on(text, say(`Answer to ${text}`));
    const sent = [];
    for (const text of texts) sent.push(await t.send(text));
    const replies = await Promise.all(sent.map(t.replyTo));
    expect(replies.map(({ kind, text }) => [kind, text])).toEqual(
      texts.map((x) => ["turn_complete", `Answer to ${x}`]),
    );
    expect(t.model.requests.map(({ prompt }) => prompt)).toEqual(texts);
  });

  test("live text comes as bubbles with the tool between them, and the context meter follows", async () => {
    const seen = deferred();
    t.model.on(
      "look",
      [say("Looking."), call("Read", { file_path: inProject("notes.txt") })],
      [say("Two lines."), pause(seen.promise)],
    );
    const message = await t.send("look");
    let steps = [];
    while (steps.at(-1)?.text !== "Two lines.") steps = applyUpdate(steps, await t.events.next("turn.delta"));
    const middle = [
      { kind: "text", text: "Looking." },
      { kind: "tool", tool: "Read", label: "notes.txt", state: "done" },
    ];
    expect(steps.slice(0, 2)).toEqual(middle);
    seen.resolve();
    expect(await t.replyTo(message)).toMatchObject({ text: "Two lines.", trail: middle });
    const { status } = await t.events.next("agent.updated", ({ status }) => status.context);
    expect(status.context.tokens).toBeGreaterThan(0);
  });

  test("an edit waits on a card with its diff; denied it changes nothing, allowed it does", async () => {
    t.model.on("edit", call("Edit", { file_path: inProject("notes.txt"), old_string: "two", new_string: "$& three" }));
    for (const [decision, content] of [
      ["deny", "one\ntwo\n"],
      ["allow", "one\n$& three\n"],
    ]) {
      const message = await t.send("edit");
      const card = await t.nextCard();
      expect(card.details.preview).toMatchObject({ kind: "diff", path: "notes.txt" });
      expect(card.details.preview.patch).toContain(" one\n-two\n+$& three\n");
      await t.owner.answer(card, { decision, feedback: "Not yet" });
      await t.replyTo(message);
      expect(readFileSync(inProject("notes.txt"), "utf8")).toBe(content);
    }
    expect(t.model.saw("@olivia said no: Not yet")).toBe(true);
  });

  test("a question is a card, and its answer reaches the model", async () => {
    const options = [
      { label: "Red", description: "Warm" },
      { label: "Blue", description: "Cool" },
    ];
    t.model.on(
      "choose",
      call("AskUserQuestion", { questions: [{ question: "Which?", header: "Colour", options, multiSelect: false }] }),
    );
    const message = await t.send("choose");
    await t.owner.answer(await t.nextCard(), { answers: { "Which?": "Teal, please" } });
    await t.replyTo(message);
    expect(t.model.lastResults()[0].text).toContain("Teal, please");
  });

  test("Stop & clear queue ends a turn, and what waited behind it never runs", async () => {
    const asked = deferred();
    t.model.on("dawdle", () => {
      asked.resolve();
      return pause(new Promise(() => {}));
    });
    const message = await t.send("dawdle");
    const queued = await t.send("never runs");
    await asked.promise;
    await t.owner.command(t.room, t.agent, "stop_and_clear");
    expect(await t.replyTo(message)).toMatchObject({ kind: "notice", text: "Stopped." });
    expect(await t.ask("hello")).toMatchObject({ kind: "turn_complete" });
    expect(t.model.requests.at(-1).raw).not.toContain("never runs");
    expect((await t.owner.messages(t.room)).filter(({ replyTo }) => replyTo?.id === queued.id)).toEqual([]);
  });

  test("a long answer comes in parts, and characters that cannot be stored do not lose it", async () => {
    const code = `\`\`\`js\n${"const x = 1;\n".repeat(1_000)}\`\`\`\n`;
    t.model.on("essay", say(`${"Words\0 and more.\n".repeat(500)}${code}${code}The end.`));
    const message = await t.send("essay");
    const parts = [await t.replyTo(message), await t.replyTo(message), await t.replyTo(message)];
    expect(parts.map(({ part }) => part)).toEqual([1, 2, 3].map((number) => ({ number, of: 3 })));
    expect(parts[1].text).toBe(code);
    expect(parts[2].text).toMatch(/The end\.$/);
  });
});
