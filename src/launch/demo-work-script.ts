import { setTimeout as sleep } from "node:timers/promises";
import { uses } from "../runtime/claude/tool-uses.ts";
import type { ModelRequest } from "../sim/model/request.ts";
import { pause, type ReplyBlock, type Script, say } from "../sim/model/script.ts";
import { type Scene, speak } from "./demo-chat.ts";
import { FEATURES, FREE_DELIVERY, JOBS, type Job, SLICES, WISH_LISTS } from "./demo-work-samples.ts";

/** Slow enough to watch the trace grow. */
const THINKING_MS = 400;

type Results = ModelRequest["results"];

export const proposeScene: Scene = {
  suggestion: "Propose a fix for delivery at exactly $50",
  reply([proposed]) {
    if (!proposed)
      return [speak("That is one for a worker."), uses.mcp("canon", "propose_change", { ...FREE_DELIVERY })];
    return [speak("I've written it up. Tap **Run with worker**, and its pull request will appear here.")];
  },
};

/** Answers the worker's prompts, and leaves the rest to `otherwise`. */
export function workScript(otherwise: Script): Script {
  return (request) => {
    const inAWorktree = request.raw.includes("/.canon/worktrees/");
    const steps = inAWorktree ? stepsFor(request.prompt, request.results) : undefined;
    if (!steps) return otherwise(request);
    return [pause(sleep(THINKING_MS)), steps[request.results.length] ?? say("Done.")];
  };
}

function stepsFor(prompt: string, results: Results): ReplyBlock[] {
  const [ask = "", subject] =
    prompt
      .trim()
      .split("\n")
      .at(-1)
      ?.split(/: (.*)/) ?? [];
  const scanned = FEATURES.find(({ feature }) => feature.name === subject);
  const job = JOBS.find(({ title }) => title === subject);
  if (ask.startsWith("Discover")) {
    const features = FEATURES.map(({ feature }) => feature);
    return [uses.read("README.md"), uses.listFiles("src/*"), uses.result({ features })];
  }
  if (ask.startsWith("Scan")) {
    const { guide = { overview: "The demo's model has no script for this feature.", sections: [] }, changes = [] } =
      scanned ?? {};
    return [...(scanned?.feature.paths.map(uses.read) ?? []), uses.result({ guide, changes })];
  }
  if (ask.startsWith("Plan") && subject === WISH_LISTS.title)
    return [uses.read("README.md"), uses.result({ slices: SLICES })];
  if (ask.startsWith("Make") && job) return jobSteps(job, results);
  if (ask.startsWith("Make") || ask.startsWith("Answer")) {
    const content = `The demo's model is scripted, so it only writes down what it was asked.\n\n${prompt}\n`;
    return [
      uses.write(`notes/${Date.now()}.md`, content),
      say("The demo's model is scripted, so it only added a note of the request."),
    ];
  }
  return [];
}

function jobSteps({ search, ask, edit, files, summary }: Job, results: Results): ReplyBlock[] {
  const heard = results.map(({ text }) => text).join("\n");
  const hash = /sha256:[0-9a-f]{64}/.exec(results[0]?.text ?? "")?.[0];
  const options = ask?.options.map((label) => ({ label, description: "" }));
  return [
    search && uses.mcp("seal", "seal_resolve", { query: search, type: "resolution" }),
    search && hash && uses.mcp("seal", "seal_fetch", { hash }),
    edit && uses.read(edit.path),
    ask && uses.ask({ question: ask.question, header: "Decision", options }),
    edit && uses.edit(edit.path, edit.from, edit.to(heard)),
    ...Object.entries(files).map(([path, content]) => uses.write(path, content)),
    say(summary),
  ].filter((step) => typeof step === "object");
}
