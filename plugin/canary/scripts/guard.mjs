// Keeps an agent from the desk's writes and files, which are the owner's. It reads commands as text: it is no sandbox.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";

const PROGRAM = String.raw`(?:\bcanary(?:\.js)?|\$\{?CANARY_BIN\}?|\bcanon(?:\.js)? +desk|/launch\.sh)[)\x60]?`;
const FLAGS = "(?: +-[\\w-]+)*";
/** A word that the shell has yet to work out could be any of them. */
const COMPUTED = String.raw`[$\x60{]`;
const WRITES = [
  `(?:config|policy|earnings)${FLAGS} +(?:set\\b|unset\\b|${COMPUTED})`,
  `reporting${FLAGS} +(?:import\\b|${COMPUTED})`,
  "(?:reconcile|setup|update|stop|daemon)(?![\\w./-])",
  COMPUTED,
];
const OWNERS_COMMAND = new RegExp(`${PROGRAM}${FLAGS} +(?:${WRITES.join("|")})`, "i");
const DESK_FOLDER = /(?:\.canon|\$\{?CANON_HOME\}?)\/+desk(?![\w-])/i;

const deskFiles = [
  join(resolve(process.env.CANON_HOME || join(homedir(), ".canon")), "desk"),
  process.env.CANARY_SOCKET,
];

function touchesDesk(text) {
  return (
    DESK_FOLDER.test(text) ||
    deskFiles.some(
      (path) =>
        path &&
        text
          .split(path)
          .slice(1)
          .some((rest) => !/^[\w-]/.test(rest)),
    )
  );
}

function objection({ cwd = ".", tool_input: { command = "", file_path, notebook_path, path } }) {
  const spoken = command.replace(/\\\n|["'\\]/g, "").replaceAll("\t", " ");
  if (OWNERS_COMMAND.test(spoken))
    return "Only the owner changes the desk. Give them the command to run in their own terminal.";
  const paths = [file_path, notebook_path, path].filter(Boolean).map((named) => resolve(cwd, named));
  if ([spoken, ...paths].some(touchesDesk))
    return "The desk's files hold the owner's credentials and records. Use the canary tools.";
}

const refusal = await json(process.stdin)
  .then(objection)
  .catch(() => "The canary plugin could not read this call, so it is refused.");
if (refusal) {
  console.error(refusal);
  process.exitCode = 2;
}
