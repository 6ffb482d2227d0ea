import { call, dropConnection, say } from "../../src/sim/model/script.ts";

const overloaded = { status: 529, type: "overloaded_error", message: "Overloaded" };
const rateLimited = { status: 429, type: "rate_limit_error", message: "Slow down", headers: { "retry-after": "2" } };

/** What a turn's next requests get, one each. Three overloads are what Claude Code gives up on when left to itself. */
export const OUTAGES = {
  "rate-limit the API": [rateLimited],
  "overload the API": [overloaded, overloaded, overloaded],
  "drop connections to the API": [[dropConnection()], [say("I was about to", 20), dropConnection()]],
};

/**
 * For an ask, the model has a command write to the ledger. For a change, it writes a file. What is pushed to `outages`
 * befalls the next ask that it hears from.
 */
export function soakModel(ledger, history) {
  const outages = [];
  const failing = new Map();
  function script({ prompt, results, tools }) {
    const ask = tools.length > 0 && /ask-[\w-]+/.exec(prompt.trim().split("\n").at(-1))?.[0];
    if (ask && !failing.has(ask) && outages.length > 0) {
      failing.set(ask, outages.shift().slice());
      history.outages.push(ask);
    }
    const failure = failing.get(ask)?.shift();
    if (failure) return failure;
    for (const { text } of results) if (ask && text.includes("was not approved")) history.refusals.push({ ask, text });
    if (tools.length === 0 || results.length > 0) return [say("That is done, as far as I was allowed to do it.", 20)];
    const change = /change-\d+/.exec(prompt)?.[0];
    if (!ask) return [call("Write", { file_path: `${change}.txt`, content: `${change}\n` })];
    history.modelStarts.push(ask);
    return [say("I will note that down.", 20), call("Bash", { command: `echo ran ${ask} >> ${ledger}` })];
  }
  return { script, outages };
}
