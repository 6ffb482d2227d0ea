export type Field = string | number;

export const SERVER_VERSION = 193;
export const GREETING = "API\0";

/** A four-byte big-endian length, then fields that each end in NUL. */
export function encodeFrame(fields: readonly Field[]): Buffer {
  const body = Buffer.from(fields.map((field) => `${field}\0`).join(""));
  const length = Buffer.alloc(4);
  length.writeUInt32BE(body.length);
  return Buffer.concat([length, body]);
}

/** The whole frames at the start of `bytes`, and what is left over. */
export function decodeFrames(bytes: Buffer): { frames: string[][]; rest: Buffer } {
  const frames: string[][] = [];
  let rest = bytes;
  while (rest.length >= 4 && rest.length >= 4 + rest.readUInt32BE()) {
    const end = 4 + rest.readUInt32BE();
    frames.push(rest.subarray(4, end).toString().replace(/\0$/, "").split("\0"));
    rest = rest.subarray(end);
  }
  return { frames, rest };
}

export function blanks(count: number): Field[] {
  return Array<Field>(count).fill("");
}

/** A notice about the connection has no request id. */
export function notice(code: number, text: string, requestId: Field = -1): Field[] {
  return [4, 2, requestId, code, text, ""];
}
