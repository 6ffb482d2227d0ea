import type { Runtime } from "../runtime/runtime.ts";

export function signInAdvice({ loginCommand }: Runtime): string {
  return [
    "Claude Code is not signed in, so the agent cannot answer yet. Either:",
    `  - sign in with Claude Code's own login, in another terminal:  ${loginCommand}`,
    "  - or start this again with ANTHROPIC_API_KEY set to a key from the Claude Console.",
  ].join("\n");
}
