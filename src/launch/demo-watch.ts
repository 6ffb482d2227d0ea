import { z } from "zod";
import type { Brief } from "../desk/answers/brief.ts";
import { uses } from "../runtime/claude/tool-uses.ts";
import { type Scene, speak } from "./demo-chat.ts";

const BRIEF_ME = "Read the desk's brief, and tell me what needs attention";
const SOON_SECONDS = 5;

export const watchScene: Scene = {
  suggestion: "Brief me before each US open",
  reply([daily, sample]) {
    if (!daily) return [uses.mcp("canon", "set_wakeup", { prompt: BRIEF_ME, market: "us", offset_minutes: -30 })];
    if (daily.failed) return [speak("Understood. I set no wakeup.")];
    const set = `I'll wake **${z.object({ when: z.string() }).parse(JSON.parse(daily.text)).when}**, on each trading day.`;
    if (sample) return [speak(sample.failed ? set : `${set} A sample follows in a few seconds.`)];
    const soon = { prompt: BRIEF_ME, in_minutes: SOON_SECONDS / 60 };
    return [speak("That is set. I'll add one for now, so that you can see it."), uses.mcp("canon", "set_wakeup", soon)];
  },
};

/** What the wakeup says. It is not offered as a suggestion. */
export const briefScene: Scene = {
  suggestion: BRIEF_ME,
  reply([read]) {
    if (!read) return [uses.mcp("canary", "canary_brief", {})];
    if (read.failed) return [speak("The desk did not answer, so I have nothing to go on.")];
    const { review } = JSON.parse(read.text) as Brief;
    const flagged = (review.rules.value ?? [])
      .slice(0, 3)
      .map(({ status, evidence }) => `- **${status}**: ${evidence}`);
    return [speak(`From the desk's simulated account:\n\n${flagged.join("\n") || "No rule needs attention."}`)];
  },
};
