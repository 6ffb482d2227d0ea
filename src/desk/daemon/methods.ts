import { z } from "zod";
import { version } from "../../local/package.ts";
import { ToolError } from "../../tools/tool.ts";
import { ANSWERS } from "../answers/answers.ts";
import { OUTCOMES } from "../orders/journal-order.ts";
import type { Warning } from "../quality.ts";
import { importStatementFile } from "../reporting/import-file.ts";
import { INPUTS } from "../tools/inputs.ts";
import { DEMO_BOOK_CHANGED } from "./demo-book.ts";
import type { Desk } from "./desk.ts";
import type { Request } from "./messages.ts";
import type { Upkeep } from "./upkeep.ts";

const importInput = z.strictObject({ path: z.string() });
const reconcileInput = z.strictObject({
  id: z.string(),
  outcome: z.enum(OUTCOMES),
  filled: z.number().min(0).optional(),
});

export async function respond(request: Request, desk: Desk, upkeep: Upkeep): Promise<object> {
  if (request.book !== undefined && request.book !== (desk.options.demoBook ?? ""))
    throw new ToolError(DEMO_BOOK_CHANGED, "The demo is running on another book. Give each its own CANON_HOME.");
  const mismatch = mismatchWith(request, desk);
  if (mismatch && request.method !== "status")
    throw new ToolError(mismatch.code, `${mismatch.message} ${mismatch.action}`);
  await desk.reload();
  const result: { warning_details?: Warning[] } = await run(request, desk, upkeep);
  return {
    as_of: desk.now().toISOString(),
    ...result,
    warning_details: [...(mismatch ? [mismatch] : []), ...(result.warning_details ?? [])],
  };
}

/** The tools, and the owner's two writes, which no tool reaches. */
async function run({ method, input }: Request, desk: Desk, upkeep: Upkeep): Promise<object> {
  if (method === "import") {
    const imported = await importStatementFile(desk.database, checked(importInput, input).path, desk.now());
    desk.inBackground(upkeep.collectCloses());
    return imported;
  }
  if (method === "reconcile") {
    const { id, outcome, filled } = checked(reconcileInput, input);
    await desk.orders.look();
    await (await desk.orders.journal()).journal.reconcile(id, outcome, filled, desk.now());
    return ANSWERS.order_status(desk, { id });
  }
  if (!Object.hasOwn(ANSWERS, method)) throw new ToolError("unknown_method", "The daemon has no such method.");
  const name = method as keyof typeof ANSWERS;
  return ANSWERS[name](desk, checked<unknown>(INPUTS[name], input) as never);
}

function checked<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new ToolError("invalid_input", z.prettifyError(parsed.error));
}

/** A daemon that is not the one the caller takes it for. A paper account must never pass for the live one. */
function mismatchWith(request: Request, desk: Desk): Warning | undefined {
  const common = { scope: "daemon", severity: "warning", impact: "Only status is answered." } as const;
  if (request.version !== version) {
    const message = `The daemon is version ${version}, and this program is ${request.version}.`;
    return {
      ...common,
      code: "daemon_version_mismatch",
      message,
      action: "Run `canary restart`, and restart your MCP host.",
    };
  }
  if (!request.gateway || request.gateway === (desk.options.env.CANARY_GATEWAY || desk.config.gateway))
    return undefined;
  const message = "The daemon was started for another gateway than CANARY_GATEWAY names.";
  return {
    ...common,
    code: "daemon_gateway_mismatch",
    message,
    action: "Run `canary restart`, or give each gateway its own CANON_HOME.",
  };
}
