import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, randomUUID, verify } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect } from "vitest";
import { api } from "../../src/client/index.ts";
import { cleanUp } from "../harness/clean-up.ts";

/** For `testHub`, so that it may reach the service. */
export const LOOPBACK_ALLOWED = { allowPrivate: ["127.0.0.1"] };

/** A push service on loopback, and the browsers behind it. It decrypts by RFC 8291, with none of the sender's code. */
export async function pushService() {
  const devices = new Map();
  const server = createServer(async (request, response) => {
    const device = devices.get(request.url);
    const body = await buffer(request);
    const { status, headers, text } = await (device.replies.shift() ?? { status: 201 });
    device.requests.push({ status, headers: request.headers, bytes: body.length });
    if (status === 201) device.received.push(JSON.parse(decrypt(body, device)));
    response.writeHead(status, headers).end(text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  cleanUp(close);
  const url = `http://127.0.0.1:${server.address().port}`;

  /** `replies` are given in turn, before the usual 201. */
  function newDevice() {
    const path = `/send/${randomUUID()}`;
    const [ecdh, auth] = [createECDH("prime256v1"), randomBytes(16)];
    const keys = { p256dh: ecdh.generateKeys("base64url"), auth: auth.toString("base64url") };
    const device = {
      subscription: { endpoint: url + path, keys },
      ecdh,
      auth,
      received: [],
      requests: [],
      replies: [],
    };
    device.bodies = () => device.received.map(({ body }) => body);
    devices.set(path, device);
    return device;
  }

  async function subscribe(person) {
    const device = newDevice();
    await person.call(api.subscribePush, { body: device.subscription });
    return device;
  }

  return { url, newDevice, subscribe, close };
}

/** Waits until the hub has nothing left to send. What has not arrived by then never will. */
export function allSent({ hub }) {
  return expect.poll(() => hub.db.selectFrom("push_queue").selectAll().execute()).toEqual([]);
}

/** The claims of a request's VAPID token, once its signature has been checked against this key. */
export function vapidClaims({ headers }, publicKey) {
  const [, signed, claims, signature, key] = /^vapid t=([\w-]+\.([\w-]+))\.([\w-]+), k=(.+)$/.exec(
    headers.authorization,
  );
  const point = Buffer.from(publicKey, "base64url");
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString("base64url"));
  const verifier = {
    key: createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } }),
    dsaEncoding: "ieee-p1363",
  };
  expect(key).toBe(publicKey);
  expect(verify("sha256", Buffer.from(signed), verifier, Buffer.from(signature, "base64url"))).toBe(true);
  return JSON.parse(Buffer.from(claims, "base64url"));
}

function decrypt(message, { ecdh, auth }) {
  const [salt, senderKey, record] = [message.subarray(0, 16), message.subarray(21, 86), message.subarray(86)];
  const info = Buffer.concat([Buffer.from("WebPush: info\0"), ecdh.getPublicKey(), senderKey]);
  const secret = Buffer.from(hkdfSync("sha256", ecdh.computeSecret(senderKey), auth, info, 32));
  const derive = (what, length) => Buffer.from(hkdfSync("sha256", secret, salt, `Content-Encoding: ${what}\0`, length));
  const cipher = createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
  cipher.setAuthTag(record.subarray(-16));
  const padded = Buffer.concat([cipher.update(record.subarray(0, -16)), cipher.final()]);
  return padded.subarray(0, padded.lastIndexOf(2)).toString();
}
