import type { Command } from "commander";
import { signInLinkFor } from "../../hub/operator.ts";
import { isLoopbackUrl } from "../../hub/public-url.ts";
import { startUp, type Up, type UpOptions } from "../../launch/up.ts";
import { childEnvironment } from "../../local/child-environment.ts";
import { commandHint } from "../../local/command-hint.ts";
import { canonHome } from "../../local/home.ts";
import { handle } from "../../protocol/values.ts";
import { chooseProject } from "../choose-project.ts";
import { type HostFlags, hostSettings, withHostOptions } from "../host-options.ts";
import { keyPress } from "../key-press.ts";
import { linkHint } from "../link-hint.ts";
import { parseWith } from "../parse-with.ts";
import { linkWithQrCode } from "../qr-code.ts";
import { HUB_PORT, type ServerFlags, withServerOptions } from "../server-options.ts";
import { signInAdvice } from "../sign-in-advice.ts";
import { untilStopped } from "../until-stopped.ts";

interface UpFlags extends ServerFlags, HostFlags {
  owner?: string;
  demo?: boolean;
}

export function define(command: Command): void {
  command
    .option("--demo", "try Canon with no account: a scripted model, in a scratch repository")
    .option("--owner <handle>", "the agent's owner, created if need be (default: the first admin)", parseWith(handle));
  withServerOptions(withHostOptions(command, "locked"), HUB_PORT).action(run);
}

async function run(flags: UpFlags): Promise<void> {
  const home = canonHome();
  const interactive = Boolean(process.stdin.isTTY && process.stdout.isTTY && !flags.json);
  const cwd = flags.demo ? "." : await chooseProject(home, flags.cwd, interactive);
  const options = {
    hub: { ...flags, home, demo: undefined },
    host: hostSettings(flags, cwd),
    env: childEnvironment(),
    owner: flags.owner,
  };
  const stopped = untilStopped();
  const wantsDemo = await serve(await (flags.demo ? demo(options) : startUp(options)), flags, interactive, stopped);
  if (wantsDemo) await serve(await demo(options), flags, interactive, stopped);
}

async function demo(options: UpOptions): Promise<Up> {
  return (await import("../../launch/demo.ts")).startDemo(options);
}

/** Runs until it is stopped. Says whether that was to see the demo instead. */
async function serve(up: Up, flags: UpFlags, interactive: boolean, stopped: Promise<void>): Promise<boolean> {
  try {
    console.log(flags.json ? await readyLine(up) : await welcome(up));
    const ended = Promise.race([stopped, up.lost]);
    const offersDemo = !up.runtime.signedIn && interactive;
    if (!up.runtime.signedIn) {
      const way = offersDemo ? "press d" : `run: ${commandHint("up --demo")}`;
      console.error(`\n${signInAdvice(up.runtime)}\nTo see a demo that needs no account, ${way}`);
    }
    const outcome = await Promise.race([ended, ...(offersDemo ? [keyPress("d", ended).then(() => true)] : [])]);
    if (outcome instanceof Error) throw outcome;
    return outcome === true;
  } finally {
    await up.close();
  }
}

async function readyLine({ server, owner, agent, roomId }: Up): Promise<string> {
  const { url: signInUrl } = await signInLinkFor(server.hub, owner.handle);
  return JSON.stringify({ url: server.url, signInUrl, owner: owner.handle, agent: agent.handle, roomId });
}

/** Output that is not a terminal may be a log that others read, so it gets no link. */
async function welcome({ server: { hub }, owner, agent, cwd }: Up): Promise<string> {
  const { options } = hub;
  const hint = linkHint(
    owner.handle,
    options,
    options.demo ? { ...process.env, CANON_HOME: options.home } : process.env,
  );
  const link = process.stdout.isTTY && (await linkWithQrCode((await signInLinkFor(hub, owner.handle)).url));
  return [
    options.demo ? `\nThe demo is at ${hub.publicUrl}. Its model is scripted.` : `\nCanon is at ${hub.publicUrl}`,
    `@${agent.handle} works in ${cwd}\n`,
    link && `Open this to sign in as @${owner.handle}. It works once, within an hour:\n\n${link}`,
    `${link ? "For another link" : `To sign in as @${owner.handle}`}, run: ${hint}`,
    isLoopbackUrl(hub.publicUrl) && "To reach it from a phone on this network, add --listen 0.0.0.0",
    "Ctrl-C stops everything.",
  ]
    .filter(Boolean)
    .join("\n");
}
