import { expect, test } from "vitest";
import { vapidSubject } from "./vapid.ts";

test.each(["https://canon.example.org:8443", "https://laptop.tail1234.ts.net"])("%s names itself", (url) => {
  expect(vapidSubject(url)).toBe(url.replace(":8443", ""));
});

test.each([
  "https://localhost:7420",
  "https://canon.localhost",
  "https://laptop.local",
  "https://laptop",
  "https://192.168.1.5",
  "https://[::1]",
  "http://canon.example.org",
])("%s is not offered to Apple as a subject", (url) => {
  expect(vapidSubject(url)).toBe("mailto:canon@example.com");
});
