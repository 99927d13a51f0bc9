// The harness must notice what it promises to notice.

import { serve } from "../build/server.js";
import { expect, expectAccessible, test } from "./harness";

test("the guard reports page errors and requests to another origin", async ({ page, guard }) => {
  const other = await serve(import.meta.dirname);
  await page.setContent(`<script>throw new Error("boom")</script><img src="${other.url}harness.ts">`);
  other.close();
  await expect.poll(() => guard.problems.join()).toMatch(/boom.*outside request|outside request.*boom/s);
  guard.allowError(/./);
  guard.problems.length = 0;
});

test("the accessibility check fails on a button with no name", async ({ page }) => {
  await page.setContent("<button></button>");
  await expect(expectAccessible(page)).rejects.toThrow(/button-name/);
});
