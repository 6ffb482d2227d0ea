import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.{ts,tsx}", "test/**/*.test.ts"],
    globalSetup: ["test/harness/postgres-server.ts"],
    setupFiles: ["test/harness/each-file.ts"],
    maxWorkers: "100%",
    // Loading the hub afresh for each file would add a second or two to each.
    isolate: false,
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
