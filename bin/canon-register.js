#!/usr/bin/env node
import { main } from "../dist/cli.js";

await main(["register", ...process.argv.slice(2)]);
