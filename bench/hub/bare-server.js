// The baseline: node:http alone, taking the hub's requests and storing nothing. A post goes to every open stream.
import { createServer } from "node:http";

const streams = new Set();
let seq = 0;

const server = createServer({ keepAliveTimeout: 65_000 }, (request, response) => {
  if (request.method === "GET") {
    response.writeHead(200, { "Content-Type": "text/event-stream" }).write("event: stream.ready\ndata: {}\n\n");
    streams.add(response.on("close", () => streams.delete(response)));
    return;
  }
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const json = JSON.stringify({ seq: ++seq, ...JSON.parse(Buffer.concat(chunks)) });
    const frame = streams.size > 0 && Buffer.from(`id: ${seq}\nevent: message.created\ndata: ${json}\n\n`);
    for (const stream of streams) stream.write(frame);
    response
      .writeHead(201, { "Content-Type": "application/json", "Content-Length": Buffer.byteLength(json) })
      .end(json);
  });
});
server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }, () => console.log(server.address().port));
