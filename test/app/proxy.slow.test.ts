import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { chromium, LAN_HOST, launchBrowser, see, signIn } from "../harness/browser.ts";
import { checkout, createMachine, watch } from "../harness/machine.ts";
import { optionalProgram } from "../harness/programs.ts";
import { agentByHand } from "./busy-team.ts";
import { controlledByServiceWorker, delivered, send } from "./chat.ts";

const nginx = optionalProgram("nginx");
const openssl = optionalProgram("openssl");

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Runs the manual's own server block, with only addresses and paths changed. It calls from 127.0.0.2, unlike its clients. */
async function startNginx(port, hubUrl) {
  const { home, spawn } = createMachine();
  await spawn(
    openssl,
    `req -x509 -newkey rsa:2048 -nodes -subj /CN=${LAN_HOST} -keyout privkey.pem -out fullchain.pem`.split(" "),
  );
  const server = /```nginx\n(.*?)```/s
    .exec(readFileSync(join(checkout, "docs/phone.md"), "utf8"))[1]
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replace("canon.example.com", LAN_HOST)
    .replaceAll("/etc/ssl/canon", home)
    .replace("http://127.0.0.1:7420;", `${hubUrl}; proxy_bind 127.0.0.2;`);
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${home}/${kind};`,
  );
  const config = `daemon off; master_process off; pid ${home}/pid; events {} http { access_log off; ${scratch.join(" ")} ${server} }`;
  writeFileSync(join(home, "nginx.conf"), config);
  watch(spawn(nginx, ["-p", home, "-e", "stderr", "-c", join(home, "nginx.conf")]));
  const listening = () => {
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(
      () => socket.destroy().destroyed,
      () => false,
    );
  };
  await expect.poll(listening).toBe(true);
}

describe.skipIf(!chromium || !nginx || !openssl || process.platform !== "linux")("behind the manual's nginx", () => {
  test("the app signs in, installs, streams and uploads, and the hub sees through a forged address", async () => {
    const port = await freePort();
    const { hub, host, room } = await agentByHand({
      publicUrl: `https://${LAN_HOST}:${port}`,
      trustProxy: ["127.0.0.2"],
    });
    await startNginx(port, hub.url);
    const browser = await launchBrowser(["--ignore-certificate-errors"]);
    const page = await signIn(browser, await hub.signInLink("olivia"), { serviceWorkers: "allow" });
    expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);
    await controlledByServiceWorker(page);

    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "big.bin", mimeType: "application/octet-stream", buffer: Buffer.alloc(2 * 1024 * 1024) });
    await send(page, "Through the proxy");
    await see(delivered(page, "Through the proxy")).toContainText("2 MB");
    await host.endTurn(await host.startTurn(room), "And back");
    await see(delivered(page, "And back")).toBeVisible();

    await page.evaluate(() =>
      fetch("/api/v1/access-requests", {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-Forwarded-For": "203.0.113.9" },
        body: JSON.stringify({ kind: "login", owner: "olivia", machine: "a laptop", tokenHash: "0".repeat(64) }),
      }),
    );
    await page.getByRole("link", { name: "Inbox" }).click();
    await see(page.getByRole("article").filter({ hasText: "a laptop" })).toContainText("Address127.0.0.1");
  });
});
