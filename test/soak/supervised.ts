import { createWriteStream } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { cleanUp } from "../harness/clean-up.ts";
import { deferred } from "../harness/hub.ts";
import { canonScript } from "../harness/machine.ts";

/**
 * Keeps one `canon` program running, as a service manager would. It may refuse to start while what it needs is down,
 * but once it is ready, an exit that nobody asked for goes to `onCrash`.
 */
export function supervised({ name, machine, args, launcher = [], cwd = machine.home, logPath, onCrash }) {
  const log = createWriteStream(logPath);
  let child;
  let ready = deferred();
  let signalled = false;
  let wanted = true;
  const freezes = new WeakMap();

  async function keepRunning() {
    while (wanted) {
      let wasReady = false;
      signalled = false;
      const [file, ...all] = [...launcher, process.execPath, canonScript, ...args, "--json"];
      child = machine.spawn(file, all, { cwd, stdin: "ignore", buffer: false });
      child.stderr.pipe(log, { end: false });
      createInterface(child.stdout).once("line", () => {
        wasReady = true;
        ready.resolve();
      });
      const ending = await new Promise((resolve) => child.once("exit", (code, signal) => resolve(signal ?? code)));
      log.write(`${new Date().toISOString()} ended with ${ending}\n`);
      if (wasReady && !signalled) {
        ready = deferred();
        onCrash(`${name} ended by itself, with ${ending}`);
      }
      await sleep(100);
    }
  }

  const running = keepRunning();
  cleanUp(() => {
    [wanted, signalled] = [false, true];
    child.kill("SIGKILL");
    return running;
  });
  return {
    name,
    logPath,
    ready: () => ready.promise,
    pid: () => child.pid,
    async end(signal) {
      await ready.promise;
      [ready, signalled] = [deferred(), true];
      child.kill(signal);
    },
    /** Returns the way to let it go on, which it does once every freeze is undone. */
    async freeze() {
      await ready.promise;
      const frozen = child;
      const count = (by) => freezes.set(frozen, (freezes.get(frozen) ?? 0) + by).get(frozen);
      count(1);
      frozen.kill("SIGSTOP");
      return () => count(-1) === 0 && frozen.kill("SIGCONT");
    },
  };
}
