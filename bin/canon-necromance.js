#!/usr/bin/env node
import { main } from "../dist/cli.js";

await main(["agents", ...process.argv.slice(2)]);
