import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { cleanUp } from "./clean-up.ts";

/** Stands between a hub and the test's PostgreSQL. `url` leads through it. */
export async function postgresRelay(databaseUrl) {
  const url = new URL(databaseUrl);
  const socketPath = join(url.searchParams.get("host"), ".s.PGSQL.5432");
  const links = new Set();
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect(socketPath);
    const link = { ends: [near, far], sent: "" };
    links.add(link);
    near.on("data", (bytes) => (link.sent = (link.sent + bytes).slice(0, 500)));
    near.pipe(far).pipe(near);
    for (const end of link.ends) end.on("error", () => {}).on("close", () => link.silent || drop(link));
  });
  function drop(link) {
    for (const end of link.ends) end.destroy();
    links.delete(link);
  }
  const holding = (words) => [...links].filter(({ sent }) => sent.includes(words));
  const cut = (words = "") => holding(words).forEach(drop);
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUp(() => {
    server.close();
    cut();
  });
  url.searchParams.delete("host");
  url.host = `127.0.0.1:${server.address().port}`;
  return {
    url: url.href,
    /** Breaks the connections that began with these words, or all of them. */
    cut,
    /** Lets nothing through those connections, not even their closing. Returns the way to let it through again. */
    stall(words = "") {
      const stalled = holding(words).filter(({ silent }) => !silent);
      for (const link of stalled) {
        link.silent = true;
        for (const end of link.ends) end.unpipe().pause();
      }
      return () => {
        for (const link of stalled) {
          link.silent = false;
          const [near, far] = link.ends;
          if (near.destroyed || far.destroyed) drop(link);
          else near.pipe(far).pipe(near);
        }
      };
    },
  };
}
