#!/usr/bin/env node
import { main } from "../dist/cli.js";

await main(["setup", ...process.argv.slice(2)]);
