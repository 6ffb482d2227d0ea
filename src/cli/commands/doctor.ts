import { styleText } from "node:util";
import type { Command } from "commander";
import { canonHome } from "../../local/home.ts";
import { diagnose } from "../../setup/doctor/diagnose.ts";
import type { Finding } from "../../setup/doctor/finding.ts";

const MARKS = { ok: ["✓", "green"], warning: ["!", "yellow"], failed: ["✗", "red"], unused: ["-", "gray"] } as const;

export function define(command: Command): void {
  command.option("--json", "print JSON").action(async ({ json }: { json?: boolean }) => {
    const checks = await diagnose({ home: canonHome(), env: process.env });
    const failures = checks.filter(({ state }) => state === "failed").length;
    const width = Math.max(...checks.map(({ check }) => check.length));
    const verdict = failures === 0 ? "Nothing failed." : `${failures} of ${checks.length} checks failed.`;
    const report = `${checks.map((finding) => describe(finding, width)).join("\n")}\n\n${verdict}`;
    console.log(json ? JSON.stringify({ ok: failures === 0, checks }) : report);
    if (failures > 0) process.exitCode = 1;
  });
}

function describe({ check, state, detail, fix }: Finding, width: number): string {
  const [mark, colour] = MARKS[state];
  const lines = [...detail.split("\n"), ...(fix ? [`→ ${fix}`] : [])];
  const shown = process.stdout.isTTY ? styleText(colour, mark) : mark;
  return `${shown} ${check.padEnd(width)}  ${lines.join(`\n${" ".repeat(width + 4)}`)}`;
}
