/** `warning` is for what only some people need. `unused` is a part that is not set up here, which is no fault. */
export interface Finding {
  check: string;
  state: "ok" | "warning" | "failed" | "unused";
  detail: string;
  fix?: string;
}

export interface Patient {
  home: string;
  env: NodeJS.ProcessEnv;
}

export function ok(check: string, detail: string): Finding {
  return { check, state: "ok", detail };
}

/** Whatever `look` throws is a failure of that check, and the others still run. */
export async function examine(check: string, fix: string, look: () => Promise<string | Finding[]>): Promise<Finding[]> {
  try {
    const found = await look();
    return typeof found === "string" ? [ok(check, found)] : found;
  } catch (error) {
    return [{ check, state: "failed", detail: (error as Error).message, fix }];
  }
}
