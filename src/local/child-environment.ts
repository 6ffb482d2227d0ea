import { delimiter, isAbsolute } from "node:path";

/** Canon's own keys, tokens and addresses with passwords in them. */
const CANON_SECRET = /^(CANON|KANON|CANARY)_\w*(KEY|TOKEN|SECRET|URL)$/;

/** What `npm start` adds would point another project's npm at Canon's checkout. */
const FROM_NPM = /^(npm_|INIT_CWD$)/;

/** This process's environment as the model, or code that the model wrote, may have it. */
export function childEnvironment(env: NodeJS.ProcessEnv = process.env): Record<string, string> {
  const kept = Object.entries(env).filter((entry): entry is [string, string] => {
    return entry[1] !== undefined && !CANON_SECRET.test(entry[0]) && !FROM_NPM.test(entry[0]);
  });
  const path = (env.PATH ?? "").split(delimiter);
  const usersOwn = env.npm_lifecycle_event
    ? path.filter((each) => !/node_modules\/\.bin$|node-gyp-bin$/.test(each))
    : path;
  return { ...Object.fromEntries(kept), PATH: usersOwn.join(delimiter) };
}

/** For whatever starts in a worktree. There, a relative folder on the PATH would hold programs that the model wrote. */
export function worktreeEnvironment(env: NodeJS.ProcessEnv): Record<string, string> {
  const { PATH = "", ...others } = childEnvironment(env);
  return { ...others, PATH: PATH.split(delimiter).filter(isAbsolute).join(delimiter) };
}
