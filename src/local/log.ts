import { type LogFn, type Logger, pino } from "pino";

export type Log = Logger;

const MAX_REPEATS = 10;
const REPEATS_MS = 60_000;
const WARNING = 40;

// A log on a full disk must not end the program.
process.stderr.on("error", () => {});

/** Logs go to stderr: a line for people on a terminal, JSON anywhere else. */
export function createLog(name: string, env: NodeJS.ProcessEnv = process.env): Log {
  const options = { name, level: env.CANON_LOG_LEVEL || "info", base: {}, hooks: { logMethod: limitRepeats() } };
  return pino(options, process.stderr.isTTY ? { write: writeForPeople } : process.stderr);
}

/** While a database is down, every request and timer fails alike. A few lines a minute say that as well as thousands. */
export function limitRepeats(): (this: Logger, args: Parameters<LogFn>, write: LogFn, level: number) => void {
  const counts = new Map<unknown, number>();
  let since = Date.now();
  return function (args, write, level) {
    if (Date.now() - since > REPEATS_MS) {
      counts.clear();
      since = Date.now();
    }
    const message = args.find((each) => typeof each === "string");
    const count = level < WARNING ? 0 : (counts.get(message) ?? 0) + 1;
    if (count > 0) counts.set(message, count);
    if (count <= MAX_REPEATS) write.apply(this, args);
    if (count === MAX_REPEATS + 1) write.call(this, `"${message}" keeps happening, and is left out for up to a minute`);
  };
}

function writeForPeople(line: string): void {
  const { time, name, msg, err } = JSON.parse(line) as { time: number; name: string; msg: string; err?: Error };
  const cause = err && err.message !== msg ? ` (${err.message})` : "";
  process.stderr.write(`${new Date(time).toTimeString().slice(0, 8)} ${name}: ${msg}${cause}\n`);
}
