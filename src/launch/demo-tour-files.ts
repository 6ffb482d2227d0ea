import { crc32, deflateSync } from "node:zlib";

export const DISCOUNT_FILE = "src/discount.js";
export const CHART_FILE = "docs/orders.png";
export const FAULTY_LOOKUP = "  const percent = CODES[code] ?? 0;";
export const MENDED_LOOKUP = "  const percent = CODES[code.trim().toUpperCase()] ?? 0;";

export const DISCOUNT = `const CODES = { WELCOME: 10 };

/** What is left of a price, in cents, after a discount code. */
export function discounted(cents, code) {
${FAULTY_LOOKUP}
  return Math.round((cents * (100 - percent)) / 100);
}
`;

/** What the tour reads and runs. The checks are slow on purpose, so that there is time to watch and to steer. */
export const TOUR_FILES = {
  [CHART_FILE]: barChart([34, 41, 38, 52, 77, 96, 60]),
  "scripts/check-discounts.js": `import { setTimeout as sleep } from "node:timers/promises";
import { discounted } from "../src/discount.js";

const full = 2000;
const cut = discounted(full, "WELCOME");
const checks = [
  ["a known code lowers the price", cut < full, true],
  ["an unknown code changes nothing", discounted(full, "NOPE"), full],
  ["a price stays in whole cents", Number.isInteger(discounted(1999, "WELCOME")), true],
  ["nothing costs nothing", discounted(0, "WELCOME"), 0],
  ["a code can be typed in lower case", discounted(full, "welcome"), cut],
];
let failed = 0;
for (const [name, got, wanted] of checks) {
  await sleep(process.argv.includes("--quick") ? 0 : 1800);
  if (got === wanted) console.log(\`\\x1b[32m✔\\x1b[0m \${name}\`);
  else console.log(\`\\x1b[31m✖ \${name}\\x1b[0m\\n  \\x1b[2mexpected\\x1b[0m \${wanted}, \\x1b[2mgot\\x1b[0m \${got}\`);
  if (got !== wanted) failed++;
}
console.log(\`\\n\\x1b[1m\${checks.length - failed} passed, \${failed} failed\\x1b[0m\`);
process.exitCode = failed ? 1 : 0;
`,
  "scripts/try-shop.js": `import { createServer } from "node:http";
import { discounted } from "../src/discount.js";

const server = createServer((request, reply) => reply.end(\`\${discounted(2000, request.url.slice(1))}\\n\`));
server.listen(0, "127.0.0.1", () => console.log(\`The shop is open for a minute, on port \${server.address().port}\`));
const shopper = setInterval(async () => {
  const reply = await fetch(\`http://127.0.0.1:\${server.address().port}/welcome\`);
  console.log(\`GET /welcome \${reply.status} \${(await reply.text()).trim()} cents\`);
}, 3000);
setTimeout(() => {
  clearInterval(shopper);
  server.close();
}, 60_000);
`,
};

/** A PNG with a bar for each percentage. */
function barChart(percentages: number[]): Buffer {
  const [column, gap, height] = [40, 12, 120];
  const width = percentages.length * column + gap;
  const rows = Array.from({ length: height }, (_, y) => {
    const pixel = (_: unknown, x: number): number[] =>
      x % column >= gap && height - y <= (percentages[Math.floor(x / column)] ?? 0) ? [67, 83, 224] : [255, 255, 255];
    return [0, ...Array.from({ length: width }, pixel).flat()];
  });
  const word = (value: number): Buffer => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type: string, ...data: Buffer[]): Buffer[] => {
    const body = Buffer.concat([Buffer.from(type), ...data]);
    return [word(body.length - 4), body, word(crc32(body))];
  };
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    ...chunk("IHDR", word(width), word(height), Buffer.from([8, 2, 0, 0, 0])),
    ...chunk("IDAT", deflateSync(Buffer.from(rows.flat()))),
    ...chunk("IEND"),
  ]);
}
