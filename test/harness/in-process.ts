import { Readable } from "node:stream";
import { format } from "node:util";
import PQueue from "p-queue";
import { main } from "../../src/cli/main.ts";
import { createMachine } from "./machine.ts";

/** A process has one environment, one directory and one output. */
const oneAtATime = new PQueue({ concurrency: 1 });

/**
 * A machine whose `canon(args)` runs in this process, which needs no build and spares most of a second each time. It
 * suits commands that end by themselves. Signals, memory limits and a second writer need `createMachine`.
 */
export function inProcessMachine(extraEnv = {}) {
  const machine = createMachine(extraEnv);
  const canon = (args, { env, cwd = machine.home, input = "" } = {}) =>
    oneAtATime.add(() => run(args, { env: { ...machine.env, ...env }, cwd, input }));
  return { ...machine, canon };
}

async function run(args, { env, cwd, input }) {
  const [stdout, stderr] = [[], []];
  const print =
    (output) =>
    (...words) =>
      output.push(`${format(...words)}\n`);
  const write = (output) => (text) => output.push(text) > 0;
  const text = (output) => output.join("").replace(/\n$/, "");
  const before = { env: { ...process.env }, cwd: process.cwd() };
  const on = process.on.bind(process);
  const undo = [
    // A server that fails to start has already taken over the signals that stop it.
    replace(process, "on", (event, listener) => (event.startsWith("SIG") ? process : on(event, listener))),
    replace(console, "log", print(stdout)),
    replace(console, "error", print(stderr)),
    replace(process.stdout, "write", write(stdout)),
    replace(process.stderr, "write", write(stderr)),
    replace(process, "stdin", Readable.from([Buffer.from(input)])),
  ];
  try {
    setEnvironment(env);
    process.chdir(cwd);
    await main(args);
    return { exitCode: process.exitCode ?? 0, stdout: text(stdout), stderr: text(stderr) };
  } finally {
    process.exitCode = undefined;
    process.chdir(before.cwd);
    setEnvironment(before.env);
    for (const each of undo) each();
  }
}

/** Name by name, so that `os.homedir()` and child processes see it too. */
function setEnvironment(env) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}

function replace(object, key, value) {
  const original = Object.getOwnPropertyDescriptor(object, key);
  Object.defineProperty(object, key, { value, configurable: true, writable: true });
  return () => (original ? Object.defineProperty(object, key, original) : delete object[key]);
}
