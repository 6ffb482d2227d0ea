import { UsageError } from "../../local/usage-error.ts";
import { type Config, changeConfig, configSchema, DEFAULT_IDLE_MINUTES } from "./config.ts";
import { DEFAULT_CLIENT_ID } from "./gateway-settings.ts";
import { POLICY_DEFAULTS, type PolicyValue } from "./policy.ts";

const SETTINGS = ["gateway", "account", "client_id", "idle_minutes", "flex_token", "flex_query", "contact"] as const;
type Setting = (typeof SETTINGS)[number];

/** The settings as they may be shown: the Flex credentials and the contact only as set or not. */
export function visibleSettings(config: Config): Record<Setting, string | number | null> {
  return {
    gateway: config.gateway ?? null,
    account: config.account ?? null,
    client_id: config.client_id ?? DEFAULT_CLIENT_ID,
    idle_minutes: config.idle_minutes ?? DEFAULT_IDLE_MINUTES,
    flex_token: config.flex_token ? "set" : null,
    flex_query: config.flex_query ? "set" : null,
    contact: config.contact ? "set" : null,
  };
}

/** Takes `client-id`, `client_id` and `flex.token` alike. */
export function settingNamed(name: string): Setting {
  const setting = SETTINGS.find((candidate) => candidate === name.toLowerCase().replace(/[-.]/g, "_"));
  if (setting) return setting;
  throw new UsageError(`There is no setting named ${name}. There are: ${SETTINGS.join(", ")}.`);
}

/** Here and below, `undefined` goes back to the default. */
export function setSetting(path: string, setting: Setting, text: string | undefined): Promise<void> {
  const isNumeric = setting === "client_id" || setting === "idle_minutes";
  const value = text !== undefined && isNumeric ? numberFrom(text) : text?.trim();
  return changeConfig(path, (config) => checked({ ...config, [setting]: value }));
}

export function setPolicy(path: string, key: string, text: string | undefined): Promise<void> {
  const standard = POLICY_DEFAULTS.get(key);
  if (standard === undefined) throw new UsageError(`There is no policy named ${key}. \`canary policy\` lists them.`);
  const value = text === undefined ? undefined : readLike(standard, text, key);
  return changeConfig(path, (config) => checked({ ...config, policy: replaced(config.policy, key, value) }));
}

export function setEarnings(path: string, symbol: string, date: string | undefined): Promise<void> {
  return changeConfig(path, (config) =>
    checked({ ...config, earnings: replaced(config.earnings, symbol.trim().toUpperCase(), date?.toLowerCase()) }),
  );
}

function replaced(record: object, key: string, value: unknown): object {
  return Object.fromEntries(Object.entries({ ...record, [key]: value }).filter(([, kept]) => kept !== undefined));
}

function checked(candidate: object): Config {
  const parsed = configSchema.safeParse(candidate);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const message = issue?.code === "invalid_key" ? issue.issues[0]?.message : issue?.message;
  throw new UsageError(`${message} Nothing was changed.`);
}

function readLike(standard: PolicyValue, text: string, key: string): PolicyValue {
  if (Array.isArray(standard)) return text.split(",").flatMap((word) => word.trim().toUpperCase() || []);
  if (typeof standard === "boolean") {
    if (!/^(true|on|yes|false|off|no)$/i.test(text)) throw new UsageError(`${key} is on or off.`);
    return /^(true|on|yes)$/i.test(text);
  }
  const value = numberFrom(text.replace(/%$/, ""));
  if (!Number.isFinite(value)) throw new UsageError(`${key} takes a number such as ${standard}, with no commas.`);
  return value;
}

function numberFrom(text: string): number {
  return text.trim() === "" ? Number.NaN : Number(text);
}
