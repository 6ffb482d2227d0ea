import type { Command } from "commander";
import { type Config, readConfig } from "../../../desk/config/config.ts";
import { setEarnings, setPolicy, setSetting, settingNamed, visibleSettings } from "../../../desk/config/edit.ts";
import { POLICY_DEFAULTS } from "../../../desk/config/policy.ts";
import { clientFor, report } from "./client.ts";
import { table } from "./table.ts";

export type Subject = "config" | "policy" | "earnings";

const VALUES: Record<Subject, (config: Config) => Record<string, unknown>> = {
  config: visibleSettings,
  policy: ({ policy }) => ({ ...Object.fromEntries(POLICY_DEFAULTS), ...policy }),
  earnings: ({ earnings }) => earnings,
};

export async function show(command: Command, subject: Subject): Promise<void> {
  const config = await readConfig(clientFor(command).paths.config);
  const values = VALUES[subject](config);
  const rows = Object.entries(values).map(([name, value]) => [
    name,
    String(value ?? "not set"),
    name in config.policy ? `(default ${POLICY_DEFAULTS.get(name)})` : "",
  ]);
  report(command, values, table(null, rows, `None. Add one with \`canary ${subject} set\`.`));
}

/** With no value, it goes back to the default. */
export async function change(command: Command, subject: Subject, typed: string, value?: string): Promise<void> {
  const path = clientFor(command).paths.config;
  if (subject === "config") await setSetting(path, settingNamed(typed), value);
  else await (subject === "policy" ? setPolicy : setEarnings)(path, typed, value);
  const name = subject === "config" ? settingNamed(typed) : subject === "earnings" ? typed.trim().toUpperCase() : typed;
  const now = VALUES[subject](await readConfig(path))[name] ?? null;
  report(command, { [name]: now }, `${name} is ${now ?? "not set"}.`);
}
