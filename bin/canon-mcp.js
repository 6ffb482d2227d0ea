#!/usr/bin/env node
import { main } from "../dist/cli.js";

await main(["seal", "mcp", ...process.argv.slice(2)]);
