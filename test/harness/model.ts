import { say } from "../../src/sim/model/script.ts";
import { startScriptedModel } from "../../src/sim/model/server.ts";
import { cleanUp } from "./clean-up.ts";

export { call, pause, say, think } from "../../src/sim/model/script.ts";

/**
 * The model, for either runtime. `on("words", first, second)` gives the replies, one for each request, to the prompt
 * whose last line holds those words. A reply is a block, a list of blocks, an API failure, or a function of the request
 * that gives one. After the last, and for any other prompt, it says "Done."
 */
export async function testModel() {
  const scenes = [];
  const requests = [];
  const script = async (request) => {
    requests.push(request);
    const lastLine = request.prompt.trim().split("\n").at(-1);
    const step =
      scenes.findLast(({ words }) => lastLine.includes(words))?.replies[request.results.length] ?? say("Done.");
    const reply = typeof step === "function" ? await step(request) : step;
    return "status" in reply ? reply : [reply].flat();
  };
  const server = await startScriptedModel(script);
  cleanUp(server.close);
  return {
    env: server.env,
    script,
    requests,
    on: (words, ...replies) => scenes.push({ words, replies }),
    /** The same reply to every request, whatever its prompt and however many came before. */
    always: (reply) => scenes.push({ words: "", replies: Array(1_000).fill(reply) }),
    /** Whether this text was in any request. */
    saw: (text) => requests.some(({ raw }) => raw.includes(text)),
    /** The tool results in the newest request. */
    lastResults: () => requests.at(-1).results,
  };
}
