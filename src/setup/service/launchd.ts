import { join } from "node:path";
import { LOG_FILE_VARIABLE } from "../../local/log-file.ts";
import type { Service, ServiceManager } from "./service.ts";

/** An editor may have added a byte-order mark or carriage returns. */
const READ_VARIABLES = String.raw`command -p sed -e "1s/^$(printf '\357\273\277')//" -e "s/$(printf '\r')\$//" "$0"`;
/** launchd reads no file of variables, so a shell does, and then becomes the program. */
const WITH_VARIABLES = `set -a; [ -f "$0" ] && eval "$(${READ_VARIABLES})"; exec "$@"`;

/** A daemon that runs as the user. A launch agent would need no `sudo`, but would end at logout. */
export const launchd: ServiceManager = {
  definition: (service) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(label(service))}
  <key>UserName</key>${string(service.user)}
  <key>WorkingDirectory</key>${string(service.cwd)}
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries({ ...service.env, [LOG_FILE_VARIABLE]: logFile(service) })
  .map(([name, value]) => `    <key>${name}</key>${string(value)}`)
  .join("\n")}
  </dict>
  <key>ProgramArguments</key>
  <array>
${["/bin/sh", "-c", WITH_VARIABLES, service.variablesFile, ...service.command].map((word) => `    ${string(word)}`).join("\n")}
  </array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>StandardOutPath</key>${string(logFile(service))}
  <key>StandardErrorPath</key>${string(logFile(service))}
</dict>
</plist>
`,
  path: (service) => join(service.folder, `${label(service)}.plist`),
  startCommands: (service, path) => [
    unload(service),
    ["sudo", "install", "-o", "root", "-g", "wheel", "-m", "644", path, installedPath(service)],
    ["sudo", "launchctl", "bootstrap", "system", installedPath(service)],
  ],
  stopCommands: (service) => [unload(service), ["sudo", "rm", "-f", installedPath(service)]],
  logCommand: (service) => ["tail", "-f", logFile(service)],
};

/** `bootout` fails if the service is not loaded, and can return before it has gone. */
function unload(service: Service): string[] {
  const script = 'launchctl bootout "$0" 2>/dev/null; while launchctl print "$0" >/dev/null 2>&1; do sleep 1; done';
  return ["sudo", "/bin/sh", "-c", script, `system/${label(service)}`];
}

function label({ name, user }: Service): string {
  return `canon.${user}.${name}`;
}

function installedPath(service: Service): string {
  return `/Library/LaunchDaemons/${label(service)}.plist`;
}

function logFile({ folder, name }: Service): string {
  return join(folder, `${name}.log`);
}

function string(text: string): string {
  return `<string>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</string>`;
}
