import { z } from "zod";
import { DEFAULT_POLICY, type Policy } from "./default-policy.ts";

const policyValue = z.union([z.number(), z.boolean(), z.array(z.string())]);
export type PolicyValue = z.infer<typeof policyValue>;
export type PolicyOverrides = Record<string, PolicyValue>;

/** Bounds that must keep their order, or the more serious one could never be reached. */
const ORDERED_PAIRS = [
  "watch act",
  "act urgent",
  "stressed_act stressed_urgent",
  "yellow red",
  "leave red",
  "low high",
];

/** Each default under its dotted name, such as `rules.fx_exposure.watch`. */
export const POLICY_DEFAULTS: ReadonlyMap<string, PolicyValue> = new Map(flatten(DEFAULT_POLICY));

export const policyOverrides: z.ZodType<PolicyOverrides> = z.record(z.string(), policyValue).check((context) => {
  for (const message of faultsIn(context.value)) context.issues.push({ code: "custom", message, input: context.value });
});

export function policyWith(overrides: PolicyOverrides): Policy {
  const overlay = (branch: object, prefix: string): object =>
    Object.fromEntries(
      Object.entries(branch).map(([name, value]) => [
        name,
        isBranch(value) ? overlay(value, `${prefix}${name}.`) : (overrides[prefix + name] ?? value),
      ]),
    );
  return overlay(DEFAULT_POLICY, "") as Policy;
}

function faultsIn(overrides: PolicyOverrides): string[] {
  return Object.entries(overrides).flatMap(([key, value]) => {
    const standard = POLICY_DEFAULTS.get(key);
    if (standard === undefined) return [`There is no policy named ${key}. \`canary policy\` lists them.`];
    if (typeof value !== typeof standard) return [`${key} takes a value like ${JSON.stringify(standard)}.`];
    return outOfOrder(key, overrides);
  });
}

function outOfOrder(key: string, overrides: PolicyOverrides): string[] {
  const group = key.slice(0, key.lastIndexOf(".") + 1);
  return ORDERED_PAIRS.flatMap((pair) => {
    const keys = pair.split(" ").map((name) => group + name);
    const direction = (values: PolicyOverrides): number => {
      const [first, second] = keys.map((name) => values[name] ?? POLICY_DEFAULTS.get(name));
      return Math.sign(Number(second) - Number(first));
    };
    if (!keys.includes(key) || !(direction(overrides) * direction({}) < 0)) return [];
    return [`${keys[0]} must not be ${direction({}) > 0 ? "above" : "below"} ${keys[1]}. Change the other one first.`];
  });
}

function flatten(branch: object, prefix = ""): [string, PolicyValue][] {
  return Object.entries(branch).flatMap(([name, value]): [string, PolicyValue][] =>
    isBranch(value) ? flatten(value, `${prefix}${name}.`) : [[prefix + name, value]],
  );
}

function isBranch(value: unknown): value is object {
  return typeof value === "object" && !Array.isArray(value);
}
