// HTTP over bare sockets. A real client would cost more than the baseline server does, and so hide the difference.
import { connect } from "node:net";
import { cleanUp } from "../../test/harness/clean-up.ts";

const TEXT = "The build is green again, and the migration can go out once somebody has read the diff.";
const READ_BUFFER = Buffer.alloc(65_536);
let posts = 0;

function open(port, onText) {
  const onread = { buffer: READ_BUFFER, callback: (length) => void onText(READ_BUFFER.toString("latin1", 0, length)) };
  const socket = connect({ port, host: "127.0.0.1", noDelay: true, onread });
  cleanUp(() => socket.destroy());
  return socket;
}

const head = (line, token) => `${line} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer ${token}\r\n`;

/** Gives a function that posts one new message on a kept connection. Any answer but 201 is an error. */
export function poster(port, token, roomId) {
  const start = `${head(`POST /api/v1/rooms/${roomId}/messages`, token)}Content-Type: application/json\r\n`;
  let [reply, waiting] = ["", undefined];
  const socket = open(port, (text) => {
    reply += text;
    if (!reply.endsWith("}")) return;
    if (reply.startsWith("HTTP/1.1 201")) waiting.resolve();
    else waiting.reject(new Error(reply));
    reply = "";
  });
  return () =>
    new Promise((resolve, reject) => {
      waiting = { resolve, reject };
      const body = `{"clientId":"${++posts}","text":"${TEXT}"}`;
      socket.write(`${start}Content-Length: ${body.length}\r\n\r\n${body}`);
    });
}

/** Opens a stream, and resolves with its socket once it is live. */
export function subscriber(port, token, onMessage) {
  return new Promise((resolve, reject) => {
    const socket = open(port, (text) => {
      if (text.includes("stream.ready")) resolve(socket);
      for (let at = text.indexOf("message.created"); at >= 0; at = text.indexOf("message.created", at + 1)) onMessage();
    });
    socket.on("error", reject).write(`${head("GET /api/v1/events", token)}\r\n`);
  });
}

export async function subscribers(port, tokens, onMessage) {
  const sockets = [];
  for (let from = 0; from < tokens.length; from += 100) {
    const batch = tokens.slice(from, from + 100);
    sockets.push(...(await Promise.all(batch.map((token) => subscriber(port, token, onMessage)))));
  }
  return sockets;
}
