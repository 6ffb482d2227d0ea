import type { ChangeText, FeatureText, Guide } from "../protocol/work-values.ts";
import { testFile } from "./demo-work-project.ts";

/** A piece of work that the scripted model knows how to do. */
export interface Job {
  title: string;
  /** What it looks for in the team's memory first. */
  search?: string;
  ask?: { question: string; options: string[] };
  edit?: { path: string; from: string; to(answer: string): string };
  files: Record<string, string>;
  summary: string;
}

export const LESSON = {
  error: "Typed text does not match when its letter case or spacing differs",
  fix: "Trim it and fold its case where it enters, then compare. Keep a test with the untidy spelling.",
  verified: true,
};

export const COUPONS: ChangeText = {
  kind: "fix",
  title: "Accept coupon codes in any letter case",
  body: "A customer typed ` welcome` and got no discount.",
};

export const WISH_LISTS: ChangeText = {
  kind: "feat",
  title: "Wish lists",
  body: "Let customers save products for later, and share the list as text.",
};

const EMPTY_ORDERS: ChangeText = {
  kind: "improve",
  title: "Decide what delivery costs for an empty order",
  body: "An empty basket shows a delivery fee, which surprises people.",
};

export const FREE_DELIVERY: ChangeText = {
  kind: "fix",
  title: "Make delivery free at exactly $50",
  body: "The shop promises free delivery from $50, but an order of exactly $50.00 is charged. See `src/delivery.js`.",
};

const ANY_CASE: ChangeText = {
  kind: "fix",
  title: "Find products whatever the letter case",
  body: "Searching for `tea` does not find *Green Tea*, since names are compared as they are typed.",
};

export const SLICES = [
  { title: "Keep a wish list", description: "Add src/wish-list.js, which saves a product once." },
  { title: "Share a wish list as text", description: "Add src/share.js, which writes a list as lines." },
] as const;

export const JOBS: Job[] = [
  {
    title: COUPONS.title,
    search: "typed text does not match, letter case",
    edit: { path: "src/coupons.js", from: "get(code)", to: () => "get(code.trim().toUpperCase())" },
    files: {
      "test/coupons.test.js": testFile(
        "discount",
        "coupons",
        "case does not matter",
        'assert.equal(discount(" welcome"), 10);',
      ),
    },
    summary:
      "Coupon codes were looked up exactly as typed. They are now trimmed and put in upper case first, and a test keeps the untidy spelling.",
  },
  {
    title: ANY_CASE.title,
    search: "search does not match, letter case",
    edit: {
      path: "src/search.js",
      from: "name.includes(query)",
      to: () => "name.toLowerCase().includes(query.toLowerCase())",
    },
    files: {
      "test/search.test.js": testFile(
        "search",
        "search",
        "case does not matter",
        'assert.equal(search([{ name: "Green Tea" }], "tea").length, 1);',
      ),
    },
    summary: "Search compared names with the query as typed. Both are now put in lower case first.",
  },
  {
    title: FREE_DELIVERY.title,
    edit: { path: "src/delivery.js", from: "cents > FREE_FROM", to: () => "cents >= FREE_FROM" },
    files: {
      "test/free-delivery.test.js": testFile(
        "deliveryFee",
        "delivery",
        "$50 is enough",
        "assert.equal(deliveryFee(5000), 0);",
      ),
    },
    summary:
      "The comparison left out the threshold itself, so an order of exactly $50 paid for delivery. It is now free.",
  },
  {
    title: EMPTY_ORDERS.title,
    ask: { question: "What should an empty order show for delivery?", options: ["Nothing to pay", "An error"] },
    edit: {
      path: "src/delivery.js",
      from: "deliveryFee(cents) {",
      to: (answer) =>
        `deliveryFee(cents) {\n  if (cents === 0) ${/="An error/.test(answer) ? 'throw new RangeError("The order is empty.")' : "return 0"};`,
    },
    files: {},
    summary: "An empty order was charged for delivery like any small one. It is now handled first.",
  },
  {
    title: SLICES[0].title,
    files: {
      "src/wish-list.js":
        "export function wishFor(list, name) {\n  return list.includes(name) ? list : [...list, name];\n}\n",
      "test/wish-list.test.js": testFile(
        "wishFor",
        "wish-list",
        "a product is saved once",
        'assert.deepEqual(wishFor(["Tea"], "Tea"), ["Tea"]);',
      ),
    },
    summary: "Adds `wishFor`, which saves a product to a list once.",
  },
  {
    title: SLICES[1].title,
    files: {
      "src/share.js": 'export function share(list) {\n  return list.map((name) => "- " + name).join("\\n");\n}\n',
      "test/share.test.js": testFile(
        "share",
        "share",
        "one line for each product",
        'assert.equal(share(["Tea"]), "- Tea");',
      ),
    },
    summary: "Adds `share`, which writes a wish list as lines of text.",
  },
];

function guide(overview: string, heading: string, text: string, path: string, line: number, note: string): Guide {
  return { overview, sections: [{ heading, text, pointers: [{ path, line, note }] }] };
}

export const FEATURES: { feature: FeatureText; guide: Guide; changes: ChangeText[] }[] = [
  {
    feature: {
      area: "Browsing",
      name: "Product search",
      summary: "Finds products by a part of their name.",
      paths: ["src/search.js"],
    },
    guide: guide(
      "Search is one function over the list of products. It keeps no index, and does not rank.",
      "Matching",
      "A product matches when its name holds the query, letter for letter. There is no test yet.",
      "src/search.js",
      3,
      "The comparison",
    ),
    changes: [ANY_CASE],
  },
  {
    feature: {
      area: "Checkout",
      name: "Delivery fees",
      summary: "Charges a flat fee, which large orders are let off.",
      paths: ["src/delivery.js", "test/delivery.test.js"],
    },
    guide: guide(
      "Delivery has one price and one threshold, both in cents.",
      "The threshold",
      "Only the order's value counts. Weight and distance play no part.",
      "src/delivery.js",
      6,
      "Where the fee is waived",
    ),
    changes: [EMPTY_ORDERS],
  },
  {
    feature: {
      area: "Checkout",
      name: "Coupons",
      summary: "Takes a percentage off for a known code.",
      paths: ["src/coupons.js"],
    },
    guide: guide(
      "Coupons are a fixed table from code to percentage. An unknown code takes nothing off.",
      "Adding a code",
      "Codes live in the source, so a new one needs a release.",
      "src/coupons.js",
      1,
      "The table of codes",
    ),
    changes: [],
  },
];
