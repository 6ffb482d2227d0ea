#!/usr/bin/env node
import { main } from "../dist/cli.js";

await main(["channel", ...process.argv.slice(2)]);
