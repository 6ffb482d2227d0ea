import { once } from "node:events";
import { Agent, createServer, request } from "node:http";
import { cleanUp } from "./clean-up.ts";

/** A proxy that gives each request to the next of these hubs, and can be made to fail as a network does. */
export async function balancer(urls) {
  const agent = new Agent({ keepAlive: true });
  const underWay = new Set();
  let turn = 0;
  let writesToLose = 0;
  let open = Promise.resolve();
  const server = createServer({ noDelay: true, keepAliveTimeout: 600_000 }, async (asked, answer) => {
    underWay.add(answer.on("close", () => underWay.delete(answer)));
    await open;
    const { method, headers } = asked;
    const onward = request(urls[turn++ % urls.length] + asked.url, { method, headers, agent });
    onward.on("error", () => answer.destroy());
    onward.on("response", async (reply) => {
      reply.on("error", () => answer.destroy());
      await open;
      if (method !== "GET" && writesToLose > 0 && writesToLose--) return answer.destroy();
      reply.pipe(answer.writeHead(reply.statusCode, reply.headers));
    });
    answer.on("close", () => answer.writableFinished || onward.destroy());
    asked.on("error", () => onward.destroy()).pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUp(() => {
    server.close();
    server.closeAllConnections();
    agent.destroy();
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    cut: () => server.closeAllConnections(),
    /** The next writes reach a hub, and their callers never learn it. */
    loseReplies(count) {
      writesToLose = count;
    },
    /** Holds requests, replies and streams until the returned function is called. */
    stall() {
      const sockets = [...underWay].flatMap(({ socket }) => socket ?? []);
      for (const socket of sockets) socket.cork();
      let release;
      open = Promise.all([open, new Promise((resolve) => (release = resolve))]).then(() => {});
      return () => {
        for (const socket of sockets) socket.uncork();
        release();
      };
    },
  };
}
