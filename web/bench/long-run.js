// A run of a million records on the page: no task may keep its thread for long.

import { longestTask, withBrowser } from "./browser.js";
import { row } from "./table.js";

const SCENARIO = `duration 1000s
topic orders replicas=1,2,3 min.insync.replicas=2
producer app rate=1000/s
consumer reader
at 300s kill 1
at 400s start 1
`;

export async function longRun() {
  const [sandbox, compare] = await withBrowser((bench) =>
    bench.withTab(async (page) => {
      page.setDefaultTimeout(300_000);
      await page.goto(`${bench.page}?tab=scenario`);
      const editor = page.getByRole("textbox", { name: "Scenario text" });
      await editor.waitFor();
      const computed = await longestTask(page, async () => {
        await editor.fill(SCENARIO);
        await page.locator('.s-step[aria-label^="kill 1 at 5:00"]').waitFor();
        for (const share of [0.9, 0.31, 0.6]) {
          const timeline = page.locator(".timeline");
          const { width = 0, height = 0 } = (await timeline.boundingBox()) ?? {};
          await timeline.click({ position: { x: width * share, y: height - 10 } });
        }
      });
      const compared = await longestTask(page, async () => {
        await page.getByRole("navigation").getByText("Compare").click();
        await page.getByRole("region", { name: "Side B", exact: true }).locator(".stage .scene").waitFor();
      });
      return [computed, compared];
    }),
  );
  return [
    row("A million records: the page's longest task while it computes, draws and seeks", sandbox, " ms", { most: 100 }),
    row("The same while Compare computes and draws side B", compare, " ms", { most: 100 }),
  ];
}
