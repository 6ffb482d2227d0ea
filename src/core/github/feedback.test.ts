import { expect, test } from "vitest";
import { feedbackIn } from "./feedback.ts";

const heard = (body) => feedbackIn({ reviews: [], commits: [], comments: [{ id: "1", author: "writer", body }] });

test.each(["", "LGTM", "Looks good to me, thanks! 👍🏽", ":+1:", "ship it\r\n"])("%j starts no follow-up", (body) => {
  expect(heard(body)).toEqual([]);
});

test.each(["LGTM, but add a test", "Not approved", "Looks good?", "👎", "请加测试"])("%j is heard whole", (body) => {
  expect(heard(body)).toMatchObject([{ text: body }]);
});
