import { toBuffer } from "qrcode";

/** A real PNG. */
export function picture(width = 320) {
  return toBuffer("canon", { width });
}
