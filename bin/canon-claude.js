#!/usr/bin/env node
import { main } from "../dist/cli.js";

await main(["host", ...process.argv.slice(2)]);
