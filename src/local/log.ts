import { type Logger, pino } from "pino";

export type Log = Logger;

/** Logs go to stderr: a line for people on a terminal, JSON anywhere else. */
export function createLog(name: string, env: NodeJS.ProcessEnv = process.env): Log {
  const options = { name, level: env.CANON_LOG_LEVEL || "info", base: {} };
  return pino(options, process.stderr.isTTY ? { write: writeForPeople } : process.stderr);
}

function writeForPeople(line: string): void {
  const { time, name, msg, err } = JSON.parse(line) as { time: number; name: string; msg: string; err?: Error };
  const cause = err && err.message !== msg ? ` (${err.message})` : "";
  process.stderr.write(`${new Date(time).toTimeString().slice(0, 8)} ${name}: ${msg}${cause}\n`);
}
