import { isCancel, text } from "@clack/prompts";
import { rememberedProject, rememberProject } from "../launch/remembered-project.ts";
import { callersDirectory, existingDirectory } from "../local/paths.ts";

/** The project for `canon up`: the one given, else the last one chosen, else the answer to a question, else here. */
export async function chooseProject(home: string, given: string | undefined, mayAsk: boolean): Promise<string> {
  const chosen = given ?? (await rememberedProject(home)) ?? (mayAsk ? await ask() : undefined);
  if (chosen === undefined) return callersDirectory();
  const cwd = existingDirectory(chosen, "--cwd");
  await rememberProject(home, cwd);
  return cwd;
}

async function ask(): Promise<string> {
  const here = callersDirectory();
  const answer = await text({
    message: "Which project should the agent work in? (--cwd changes it later)",
    placeholder: here,
    defaultValue: here,
    validate(typed) {
      try {
        return void existingDirectory(unquoted(typed || here), "it");
      } catch (error) {
        return (error as Error).message;
      }
    },
  });
  if (isCancel(answer)) throw new Error("Nothing was started.");
  return unquoted(answer);
}

/** A folder dragged into a terminal arrives quoted, or with its spaces escaped. */
function unquoted(path: string): string {
  return /^(['"])(.*)\1$/.exec(path.trim())?.[2] ?? path.trim().replace(/\\(.)/g, "$1");
}
