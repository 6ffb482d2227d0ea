import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { TLSSocket } from "node:tls";
import { expect, test } from "vitest";
import { cleanUp } from "../../test/harness/clean-up.ts";
import { createMachine } from "../../test/harness/machine.ts";
import { optionalProgram } from "../../test/harness/programs.ts";
import { postgresSession } from "./postgres.ts";

const openssl = optionalProgram("openssl");

test.skipIf(!openssl)("a certificate that is not trusted gets advice, and either piece of it gets past", async () => {
  const { home, spawn } = createMachine();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
  await spawn(openssl, `${request} -addext subjectAltName=IP:127.0.0.1,DNS:localhost -keyout key -out cert`.split(" "));
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(home, name)));
  // It agrees to TLS as PostgreSQL does, and hangs up on whoever gets as far as signing in.
  const server = createServer((socket) =>
    socket.once("data", () => {
      socket.write("S");
      const secured = new TLSSocket(socket, { isServer: true, key, cert });
      secured.on("error", () => {}).on("data", () => secured.end());
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUp(() => server.close());
  const url = `postgres://canon@127.0.0.1:${server.address().port}/canon?sslmode=require`;
  const connect = (more) => postgresSession(url + more, "snapshot", async () => {});

  await expect(connect("")).rejects.toThrow(/certificate.*sslrootcert=FILE.*uselibpqcompat=true/);
  for (const advised of [`&sslrootcert=${join(home, "cert")}`, "&uselibpqcompat=true"])
    await expect(connect(advised)).rejects.toThrow("Connection terminated");
});
