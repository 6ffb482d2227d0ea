#!/usr/bin/env node
import { main } from "../dist/cli.js";

await main(["desk", ...process.argv.slice(2)]);
