import { createRequire } from "node:module";

/** The Claude Code that comes with the Agent SDK. */
export const bundledClaude = createRequire(import.meta.url).resolve(
  `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/claude`,
);
