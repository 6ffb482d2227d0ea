import { join } from "node:path";
import type { Service, ServiceManager } from "./service.ts";

/** A user's unit, which needs no root. Lingering is what keeps it running after logout and starts it at boot. */
export const systemd: ServiceManager = {
  definition: ({ name, command, cwd, env, variablesFile }) => `[Unit]
Description=Canon ${name}
StartLimitIntervalSec=0

[Service]
WorkingDirectory=${literal(cwd)}
${Object.entries(env)
  .map((pair) => `Environment=${quoted(pair.join("="))}`)
  .join("\n")}
EnvironmentFile=-${literal(variablesFile).replace(/[*?[\\]/g, "\\$&")}
ExecStart=${command.map((word, index) => quoted(index === 0 ? word : word.replaceAll("$", "$$$$"))).join(" ")}
Restart=always
RestartSec=10
# Status 2 is a wrong flag, which no restart mends.
RestartPreventExitStatus=2
# Canon is asked to stop first, so that it can end its turns and tell their rooms.
KillMode=mixed

[Install]
WantedBy=default.target
`,
  path: (service, env) => join(env.XDG_CONFIG_HOME || join(service.env.HOME, ".config"), "systemd/user", unit(service)),
  startCommands: (service) => [
    ["loginctl", "enable-linger", service.user],
    ["systemctl", "--user", "daemon-reload"],
    ["systemctl", "--user", "enable", unit(service)],
    ["systemctl", "--user", "restart", unit(service)],
  ],
  stopCommands: (service) => [["systemctl", "--user", "disable", "--now", unit(service)]],
  logCommand: (service) => ["journalctl", "--user", "--follow", "--unit", unit(service)],
};

function unit({ name }: Service): string {
  return `canon-${name}.service`;
}

function literal(text: string): string {
  return text.replaceAll("%", "%%");
}

function quoted(word: string): string {
  return /^[\w@+=:,./-]+$/.test(word) ? word : `"${literal(word).replace(/["\\]/g, "\\$&")}"`;
}
