import { toString as drawQrCode } from "qrcode";
import { isLoopbackUrl } from "../hub/public-url.ts";

/** A link for a terminal, with a QR code if a phone could open it. */
export async function linkWithQrCode(url: string): Promise<string> {
  if (isLoopbackUrl(url)) return `  ${url}\n`;
  return `${await drawQrCode(url, { type: "terminal", small: true, errorCorrectionLevel: "L" })}\n  ${url}\n`;
}
