import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { canonHome } from "../../local/home.ts";
import { UsageError } from "../../local/usage-error.ts";
import { asTyped, MANAGERS, removeService, runInOrder, writeService } from "../../setup/service/install.ts";
import { describeService, PROGRAMS, type Program } from "../../setup/service/service.ts";
import { separateSecrets } from "../../setup/service/variables.ts";
import { repeatable } from "../server-options.ts";

const DEFINITIONS = {
  up: () => import("./up.ts"),
  hub: () => import("./hub.ts"),
  host: () => import("./host.ts"),
  worker: () => import("./worker.ts"),
};

interface ServiceFlags {
  instance?: string;
  manager: keyof typeof MANAGERS;
}

interface InstallFlags extends ServiceFlags {
  env: string[];
  print?: boolean;
  start: boolean;
}

export function define(command: Command): void {
  serviceCommand(command, "install", "Keep a program running from this directory, across logouts and reboots")
    .argument("[flags...]", "the program's own flags")
    .allowUnknownOption()
    .option("--env <name>", "also keep this variable of the shell (repeatable)", repeatable, [])
    .option("--print", "print the definition, and change nothing")
    .option("--no-start", "write the files, and print the commands that would start it")
    .action(install);

  serviceCommand(command, "uninstall", "Stop a service and remove it. Its data stays").action(
    async (program: Program, { instance, manager }: ServiceFlags) => {
      const service = describeService(program, instance, [], process.env);
      const removed = await removeService(MANAGERS[manager], service);
      console.log(
        removed
          ? `Removed it. Its variables stay in ${service.variablesFile}.`
          : `There is no ${service.name} service.`,
      );
    },
  );
}

async function install(program: Program, given: string[], options: InstallFlags): Promise<void> {
  await refuseWrongFlags(program, given);
  const manager = MANAGERS[options.manager];
  const { flags, variables } = separateSecrets(program, given, process.env, options.env);
  const service = describeService(program, options.instance, flags, process.env);
  if (options.print) return void process.stdout.write(manager.definition(service));
  canonHome();
  const path = await writeService(manager, service, variables);
  const kept = [...variables.keys()].join(", ") || "none";
  console.log(`Wrote ${path}.\nIts variables are in ${service.variablesFile}. From this shell: ${kept}.`);
  const commands = manager.startCommands(service, path);
  if (!options.start) return console.log(`To start it:\n${asTyped(commands)}`);
  await runInOrder(commands);
  console.log(`Started it. To read its log:\n${asTyped([manager.logCommand(service)])}`);
}

/** Now, while someone is looking, and not in a log after the service has started. */
async function refuseWrongFlags(program: Program, flags: string[]): Promise<void> {
  const command = new Command(program).exitOverride();
  (await DEFINITIONS[program]()).define(command);
  const { operands, unknown } = command.parseOptions(flags);
  const [wrong] = [...operands, ...unknown];
  if (wrong !== undefined)
    throw new UsageError(`canon ${program} takes no ${wrong.split("=")[0]}. See canon ${program} --help.`);
  if (program === "up" && command.opts().json)
    throw new UsageError("With --json, canon up would print a sign-in link into the service's log. Leave it out.");
}

function serviceCommand(parent: Command, name: string, description: string): Command {
  const usual = process.platform === "darwin" ? "launchd" : "systemd";
  return parent
    .command(name)
    .description(description)
    .addArgument(new Argument("<program>", "what the service runs").choices(PROGRAMS))
    .option("--instance <name>", "tells several of one program apart", instanceName)
    .addOption(new Option("--manager <name>", "the service manager").choices(Object.keys(MANAGERS)).default(usual));
}

function instanceName(text: string): string {
  if (/^[\w-]{1,40}$/.test(text)) return text.toLowerCase();
  throw new InvalidArgumentError("Use up to 40 letters, digits, dashes or underscores.");
}
