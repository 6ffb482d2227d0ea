import { api } from "../src/client/index.ts";
import { uses } from "../src/runtime/claude/tool-uses.ts";
import { quickAgent } from "../test/harness/agent.ts";
import { launchBrowser, openAt } from "../test/harness/browser.ts";
import { say } from "../test/harness/model.ts";
import { type Figure, median } from "./figures.ts";

const [LONG, SHORT] = [500, 50];
const OUTPUT_BYTES = 10_000;
const OPENINGS = 5;

export async function measure(): Promise<Figure[]> {
  const t = await quickAgent();

  /** Each step prints 10 KB, and the last one fails, so that opening the turn also fetches a body. */
  async function runTurn(steps: number): Promise<{ roomId: string; bytesPerStep: number }> {
    const room = await t.owner.createRoom([t.agent]);
    const print = `yes 'a line of output' | head -c ${OUTPUT_BYTES}`;
    const calls = Array.from({ length: steps }, (_, step) =>
      uses.command(step < steps - 1 ? print : `${print}; echo The last line; exit 1`, `Step ${step + 1}`),
    );
    t.model.on(`Take ${steps} steps`, calls, ...calls.map(() => say("That was all.")));
    const { events, close } = await t.owner.listen();
    const replying = t.ask(`Take ${steps} steps`, { in: room });
    for (const _rule of ["printing", "failing"]) await t.owner.answer(await t.nextCard(), "allow_session");
    const { turnId } = await replying;
    close();
    const { items } = await t.owner.call(api.listParts, { params: { id: turnId } });
    if (items.filter(({ tool }) => tool).length !== steps) throw new Error("The turn was not recorded whole.");
    return { roomId: room.id, bytesPerStep: JSON.stringify(events).length / steps };
  }
  const [short, long] = [await runTurn(SHORT), await runTurn(LONG)];

  const browser = await launchBrowser();
  const elsewhere = await t.owner.createRoom([], "Elsewhere");
  async function open(roomId: string): Promise<number> {
    const page = await openAt(browser, await t.hub.signInLink("olivia"), `/rooms/${elsewhere.id}`);
    await page.getByRole("heading", { name: "Elsewhere" }).first().waitFor();
    const ms = await page.evaluate(async (path) => {
      const start = performance.now();
      history.pushState({}, "", path);
      while (!document.querySelector("[aria-label=Messages]")?.textContent.includes("Exit code 1"))
        await new Promise(requestAnimationFrame);
      return performance.now() - start;
    }, `/rooms/${roomId}`);
    await page.close();
    return ms;
  }
  const opened = { long: [] as number[], short: [] as number[] };
  for (let round = 0; round < OPENINGS; round++) {
    opened.long.push(await open(long.roomId));
    opened.short.push(await open(short.roomId));
  }

  return [
    {
      what: `Opening a turn of ${LONG} steps and 5 MB of output, against one of ${SHORT}`,
      value: median(opened.long) / median(opened.short),
      unit: "×",
      atMost: 2,
      beside: `${median(opened.long).toFixed(0)} ms against ${median(opened.short).toFixed(0)} ms, medians of ${OPENINGS}`,
    },
    {
      what: `Event traffic a step to someone who watches ${LONG} steps, against ${SHORT}`,
      value: long.bytesPerStep / short.bytesPerStep,
      unit: "×",
      atMost: 1.1,
      beside: `${long.bytesPerStep.toFixed(0)} bytes against ${short.bytesPerStep.toFixed(0)}`,
    },
  ];
}
