import { expect, test } from "vitest";
import { planAttachments } from "./attachments.ts";

const MIB = 2 ** 20;
const image = (size) => ({ type: "image/png", size });

test.each([
  [[image(7 * MIB), image(7 * MIB + 1)], 0, ["native", "path"]],
  [[image(10 * MIB), image(10 * MIB + 1)], 0, ["path", "fetch"]],
  [[{ type: "application/octet-stream", size: 1 }], 0, ["path"]],
  [[...Array(4).fill(image(7 * MIB)), image(1_000)], 0, ["native", "native", "native", "path", "native"]],
  [Array(3).fill(image(7 * MIB)), 1_000_000, ["native", "native", "path"]],
])("attachments %#", (attachments, textBytes, plan) => {
  expect(planAttachments(attachments, textBytes)).toEqual(plan);
});
