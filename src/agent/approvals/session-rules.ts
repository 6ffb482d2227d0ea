import { z } from "zod";
import { isInside } from "../../local/paths.ts";
import { pathPattern, ruleText } from "../../runtime/rules.ts";
import type { Rule, ToolCall } from "../../runtime/types.ts";
import { EDITING_TOOLS, pathOf } from "./call-paths.ts";

const MAX_RULE_CHARACTERS = 5_000;

/** What "Allow for this session" adds. An exact rule is matched here, letter for letter, and any other by the runtime. */
export const sessionRule = z.object({
  tool: z.string(),
  content: z.string().optional(),
  exact: z.boolean().optional(),
});
export type SessionRule = z.infer<typeof sessionRule>;

/** The rules to offer with a call: the runtime's own suggestions, or else the narrowest that are of use. */
export function rulesToOffer(call: ToolCall, suggested: Rule[] | null, directory: string): SessionRule[] {
  if (suggested === null) return [];
  const rules = suggested.length > 0 ? suggested : ownRules(call, directory);
  return rules.every((rule) => ruleText(rule).length <= MAX_RULE_CHARACTERS) ? rules : [];
}

export function allowsExactly(rules: readonly SessionRule[], call: ToolCall): boolean {
  const wanted = exactRule(call);
  return rules.some(({ exact, tool, content }) => exact && tool === wanted?.tool && content === wanted.content);
}

export function describeRule(rule: SessionRule): string {
  return rule.exact ? `${rule.tool}(${rule.content}), exactly` : ruleText(rule);
}

function ownRules(call: ToolCall, directory: string): SessionRule[] {
  const path = pathOf(call, directory);
  if (path && EDITING_TOOLS.has(call.name)) {
    return [{ tool: "Edit", content: isInside(directory, path) ? `${pathPattern(directory)}/**` : pathPattern(path) }];
  }
  const exact = exactRule(call);
  return exact ? [exact] : [];
}

export function exactRule({ name, input }: ToolCall): SessionRule | undefined {
  const plain = name === "Bash" && typeof input.command === "string" && !input.dangerouslyDisableSandbox;
  return plain ? { tool: name, content: input.command as string, exact: true } : undefined;
}
