import { expect, test } from "vitest";
import { repositoryName } from "./checkout.ts";

test.each([
  "https://github.com/acme/shop",
  "https://GitHub.com/Acme/Shop.git/",
  "https://ada:p@ss@github.com:8443/acme/shop.git?token=abc",
  "git@github.com:acme/shop.git",
  "github.com:/acme/shop",
  "ssh://git@github.com:22/acme/shop.git",
])("%s is github.com/acme/shop", (remote) => expect(repositoryName(remote)).toBe("github.com/acme/shop"));

test.each([
  "/home/ada/shop.git",
  "../shop",
  "file:///srv/shop.git",
  "https://ada:12/34@github.com/acme/shop",
  "https://ada:1#x@github.com/a/b",
  "",
])("%s has no name", (remote) => expect(repositoryName(remote)).toBeUndefined());
