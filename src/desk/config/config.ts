import { z } from "zod";
import { withFileLock } from "../../local/file-lock.ts";
import { formatVersion, readSettingsFile, writeJsonFile } from "../../local/json-file.ts";
import { ToolError } from "../../tools/tool.ts";
import { symbol } from "../symbol.ts";
import { parseEndpoint } from "./gateway-settings.ts";
import { policyOverrides } from "./policy.ts";

export const configSchema = z.strictObject({
  version: formatVersion(1),
  gateway: z
    .string()
    .refine((text) => parseEndpoint(text) !== undefined, "Use host:port, such as 127.0.0.1:4002.")
    .optional(),
  account: z
    .string()
    .regex(/^[A-Za-z0-9_]{2,32}$/, "Use an account id such as U1234567.")
    .toUpperCase()
    .optional(),
  // Client 0 is special: the gateway binds orders entered by hand to it.
  client_id: z.int("Use a whole number.").min(1, "Use 1 or more.").max(2_147_483_646).optional(),
  idle_minutes: z.number("Use a number of minutes, or 0 for never.").min(0).max(10_080).optional(),
  flex_token: z
    .string()
    .regex(/^\w{8,200}$/, "Use the token from Flex Web Service Configuration.")
    .optional(),
  flex_query: z
    .string()
    .regex(/^\d{1,20}$/, "Use the query's number.")
    .optional(),
  contact: z.email("Use an email address.").max(254).optional(),
  policy: policyOverrides.default({}),
  earnings: z
    .record(
      symbol,
      z
        .string()
        .refine(
          (text) => text === "none" || z.iso.date().safeParse(text).success,
          "Use a date as YYYY-MM-DD, or none.",
        ),
    )
    .default({}),
});

export type Config = z.output<typeof configSchema>;

export const DEFAULT_IDLE_MINUTES = 15;

export async function readConfig(path: string): Promise<Config> {
  const stored = await readSettingsFile(path, configSchema).catch((cause: Error) => {
    throw new ToolError("config_invalid", cause.message, { cause });
  });
  return stored ?? configSchema.parse({ version: 1 });
}

export function changeConfig(path: string, change: (config: Config) => Config): Promise<void> {
  return withFileLock(path, async () => writeJsonFile(path, change(await readConfig(path))));
}
