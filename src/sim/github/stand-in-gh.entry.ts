// `stand-in-gh.js SOCKET ARGS…` hands a `gh` command line to the GitHub stand-in, and prints its answer.
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";

const [socketPath, ...args] = process.argv.slice(2);
const sent = request({ socketPath, method: "POST", path: "/as-gh" });
sent.end(JSON.stringify({ args, input: await text(process.stdin) }));
const [response] = (await once(sent, "response")) as [IncomingMessage];
const succeeded = response.statusCode === 200;
(succeeded ? console.log : console.error)(await text(response));
process.exitCode = succeeded ? 0 : 1;
