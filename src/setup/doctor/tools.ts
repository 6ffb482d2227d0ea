import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Status } from "../../desk/answers/status.ts";
import { DeskClient } from "../../desk/daemon/client.ts";
import { commandHint } from "../../local/command-hint.ts";
import { signerOf } from "../../seal/envelope/envelope.ts";
import { SealSession } from "../../seal/session/session.ts";
import { settingsFromEnvironment } from "../../seal/session/settings.ts";
import { examine, type Finding, type Patient } from "./finding.ts";

export function checkMirror({ home, env }: Patient): Promise<Finding[]> {
  const check = "Seal mirror";
  return examine(check, "Start the hub or mirror, or correct CANON_SEAL_MIRROR.", async () => {
    const settings = await settingsFromEnvironment(env);
    if (!settings.hub && !settings.mirror && !existsSync(join(home, "seal", "store"))) {
      return [
        {
          check,
          state: "unused",
          detail: "Memory would be kept on this machine alone.",
          fix: commandHint("seal", env),
        },
      ];
    }
    const seal = await SealSession.open(settings);
    try {
      const { location } = seal.destination;
      const { founding } = await seal.mirror.info();
      if (signerOf(founding) === (await seal.founderPin()).founder) return location;
      const fix = `Ask whoever runs it why. If that is expected, remove its entry from ${seal.pinFile}.`;
      return [{ check, state: "failed", detail: `${location} has another founder than when it was first used.`, fix }];
    } finally {
      await seal.close();
    }
  });
}

/** Asking starts the desk's daemon, so a machine that has never used the desk is left alone. */
export function checkGateway({ env }: Patient): Promise<Finding[]> {
  const check = "IB gateway";
  const desk = new DeskClient(env);
  const status = commandHint("desk status", env);
  const fix = `Start IB Gateway or TWS with its API turned on, or set CANARY_GATEWAY. Then run: ${status}`;
  return examine(check, fix, async () => {
    if (!env.CANARY_GATEWAY && !existsSync(desk.paths.directory)) {
      return [{ check, state: "unused", detail: "The desk has not been used here.", fix: status }];
    }
    const { state, host, port, last_error } = (await desk.call("status", {})) as Status;
    if (state === "online") return `${host}:${port}`;
    throw new Error(last_error?.message ?? `It is ${state}.`);
  });
}
