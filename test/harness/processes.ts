import { execaSync } from "execa";

/** The ids of every process under this one, as they are now. */
export function descendantsOf(pid) {
  const table = execaSync("ps", ["-A", "-o", "pid=,ppid="], { lines: true }).stdout;
  const pairs = table.map((line) => line.trim().split(/\s+/).map(Number));
  const under = (parent) => pairs.filter(([, ppid]) => ppid === parent).flatMap(([child]) => [child, ...under(child)]);
  return under(pid);
}

export function isRunning(pid) {
  return /^[^Z]/.test(execaSync("ps", ["-o", "state=", "-p", String(pid)], { reject: false }).stdout.trim());
}
