// No ordinary step loses work, and a link holds what is on screen and nothing else.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { root } from "../build/paths.js";
import { expect, expectAccessible, isrlab, screenshot, test } from "./harness";
import { OPENING, button, chip, choose, clock, copyLink, editor, fragment, load, open, seek, showText, stage, title } from "./sandbox";

const MINE = "title Mine\ntopic secret replicas=1,2,3\nproducer app\n";
const THEIRS = "title Theirs\ntopic other\n";
const LESSON = `title My lesson
topic t replicas=1,2,3
producer app
try acks Try it.
at 1s say One.
at 2s ask Which? | *This | That
at 3s because So.
again acks=1
at 1s say Again.
`;
const TWO_TOPICS = `duration 10s
topic orders partitions=2 replication.factor=3
topic clicks partitions=3 replication.factor=3
producer shop topic=orders
producer web topic=clicks
`;

const step = (page: Page) => page.locator(".guide-count span");
const view = (page: Page, name: string) => page.getByRole("navigation", { name: "Views" }).getByText(name).click();
const scrolled = (page: Page) => page.evaluate(() => Math.round(scrollY));

async function edit(page: Page, text = MINE) {
  await open(page);
  await load(page, text);
}

test.describe("Back and Forward", () => {
  for (const [kind, query] of [["within the page", "?tab=scenario"], ["that loads the page anew", "?partition=x"]]) {
    test(`a pasted link ${kind} leaves my scenario one step back`, async ({ page }) => {
      await edit(page);
      await expect(page).toHaveURL(/#v1/);
      // The address has no time to follow this last edit.
      await editor(page).fill(`${MINE}# last words`);
      await page.goto(`./${query}${fragment(THEIRS)}`);
      await expect(title(page)).toHaveText("Theirs");
      await page.goBack();
      await expect(editor(page)).toHaveValue(`${MINE}# last words`);
      await page.goForward();
      await expect(title(page)).toHaveText("Theirs");
    });
  }

  test("a cut-off link leaves my scenario one step back, also after a reload", async ({ page }) => {
    await edit(page);
    await page.goto(`./?tab=scenario${fragment(THEIRS).slice(0, -3)}`);
    await expect(page.getByRole("alert")).toContainText("cut off");
    await page.goBack();
    await expect(editor(page)).toHaveValue(MINE);
    await page.reload();
    await expect(editor(page)).toHaveValue(MINE);
    await page.goForward();
    await button(page, "Back to your scenario").click();
    await expect(editor(page)).toHaveValue(MINE);
  });

  test("a scene leaves my scenario one step back, with its playhead and its Undo", async ({ page }) => {
    await edit(page);
    await seek(page, 7);
    await choose(page, "Add", "A consumer");
    await button(page, "Healthy cluster").click();
    await expect(title(page)).toHaveText("A healthy cluster");
    await page.goBack();
    await expect(clock(page)).toHaveText("0:07.0");
    await button(page, "Undo").click();
    await expect(editor(page)).toHaveValue(MINE);
  });

  test("without storage, the addresses alone keep both scenarios", async ({ page }) => {
    await page.addInitScript(() => {
      for (const name of ["localStorage", "sessionStorage"]) {
        Object.defineProperty(window, name, { get: () => { throw new DOMException("denied", "SecurityError"); } });
      }
    });
    await page.goto("./?tab=scenario");
    await editor(page).fill(MINE);
    await view(page, "Lessons");
    await page.goto(`./${fragment(THEIRS)}`);
    await expect(title(page)).toHaveText("Theirs");
    await page.goBack();
    await page.goBack();
    await expect(editor(page)).toHaveValue(MINE);
  });
});

test("breaking one's own lesson further keeps the lesson", async ({ page }) => {
  await page.goto(`./?view=lessons&lesson=own&step=99${fragment(LESSON)}`);
  await button(page, "Break it further in the sandbox").click();
  await expect(await showText(page)).not.toHaveValue(/ say /);
  await page.reload();
  await view(page, "Lessons");
  await button(page, "My lesson").click();
  await expect(step(page)).toHaveText("1 of 5");
  await page.evaluate(() => history.go(-3));
  await expect(step(page)).toHaveText("5 of 5");
  await view(page, "Sandbox");
  await expect(await showText(page)).toHaveValue(LESSON);
});

test("with a typo in the text, the controls are disabled", async ({ page }) => {
  await open(page, 2);
  await (await showText(page)).fill(`${OPENING}topik`);
  await expect(page.locator(".problem")).toContainText("its controls wait for the text");
  await expect(page.getByRole("switch", { includeHidden: true })).toBeDisabled();
  await expect(button(page, /^Break /)).toHaveCount(0);
  for (const name of ["Healthy cluster", "Add", "Kafka 4.4", "Send one record", "Clear faults ahead", "Embed"]) {
    await expect(button(page, name)).toBeDisabled();
  }
  await screenshot(page, "typo");
  await button(page, "Undo").click();
  await choose(page, "Break Broker 2", "Kill");
  await expect(chip(page, "kill 2")).toBeVisible();
});

test("the editor and the toolbar share one history", async ({ page }) => {
  await open(page, 2);
  await (await showText(page)).press("ControlOrMeta+a");
  await page.keyboard.press("Delete");
  await button(page, "Undo").click();
  await seek(page, 2);
  await choose(page, "Break Broker 2", "Kill");
  await expect(editor(page)).toHaveValue(/kill 2/);
  await editor(page).press("ControlOrMeta+z");
  await expect(editor(page)).toHaveValue(OPENING);
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await expect(editor(page)).toHaveValue(/kill 2/);
  // This is what Undo in the browser's own menu does.
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.insertText("# note\n");
  await page.evaluate(() => document.execCommand("undo"));
  await expect(editor(page)).not.toHaveValue(/# note/);
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await expect(editor(page)).toHaveValue(/^# note[^]*kill 2/);
  expect(await editor(page).evaluate((area: HTMLTextAreaElement) => area.selectionStart)).toBe("# note\n".length);
});

test("side B outlasts the sandbox, an edit of side A and a reload", async ({ page }) => {
  await edit(page);
  await view(page, "Compare");
  await page.getByRole("group", { name: "acks" }).getByText("1").click();
  await view(page, "Sandbox");
  await load(page, MINE.replace("Mine", "Edited"));
  await page.reload();
  await view(page, "Compare");
  await expect(title(page)).toHaveText("Edited");
  await expect(button(page, "Remove acks=1")).toBeVisible();
});

test("recent scenarios outlive their tab, one entry each, until they are forgotten", async ({ page, context }) => {
  await edit(page);
  await expect(button(page, "Recent")).toHaveCount(0);
  await load(page, `${MINE}# more`);
  await page.goto(`./${fragment(THEIRS)}`);
  await expect(title(page)).toHaveText("Theirs");
  await page.close();

  const later = await context.newPage();
  await later.goto("./");
  await button(later, "Recent").click();
  await expect(later.locator(".menu b")).toHaveText(["Theirs", "Mine", "Forget these"]);
  await expectAccessible(later);
  await screenshot(later, "recent");
  await later.getByRole("dialog").getByText("Mine").click();
  await expect(await showText(later)).toHaveValue(`${MINE}# more`);
  await choose(later, "Recent", "Forget these");
  await expect(button(later, "Recent")).toHaveCount(0);
  expect(await later.evaluate(() => JSON.stringify(localStorage))).not.toContain("Theirs");
});

test("a scenario that another is pasted over stays among the recent ones", async ({ page }) => {
  await edit(page);
  await expect(page).toHaveURL(/#v1/);
  await load(page, THEIRS);
  await page.reload();
  await choose(page, "Recent", "Mine");
  await expect(editor(page)).toHaveValue(MINE);
});

test("Embed is given what is on screen", async ({ page }) => {
  const given = async () => {
    await button(page, "Embed").click();
    const embedder = page.locator("isrlab-embedder");
    const attributes = await embedder.evaluate((it) => Object.fromEntries([...it.attributes].map(({ name, value }) => [name, value])));
    await page.keyboard.press("Escape");
    return attributes;
  };
  await page.goto(`./?partition=clicks-1${isrlab(["link", "-", "--at", "3s"], TWO_TOPICS).trim()}`);
  await expect(clock(page)).toHaveText("0:03.0");
  const sandbox = { scenario: TWO_TOPICS, partition: "clicks-1", "at-ms": "3000" };
  expect(await given()).toEqual(sandbox);
  await view(page, "Compare");
  expect(await given()).toEqual({ ...sandbox, compare: "clicks:unclean.leader.election.enable=true" });
  await view(page, "Lessons");
  await expect(button(page, "Embed")).toBeDisabled();
  await page.getByRole("link", { name: "Myths" }).click();
  await page.getByRole("link", { name: "Show me" }).first().click();
  await expect(step(page)).toBeVisible();
  const myth = readFileSync(join(root, "lessons", `${new URL(page.url()).searchParams.get("lesson")}.isr`), "utf8");
  expect(await given()).toEqual({ scenario: myth, step: "1", "at-ms": "0" });
  await button(page, "Embed").click();
  await page.goBack();
  await expect(page.getByRole("dialog")).toHaveCount(0);
});

test("a reload and a link keep the tab, the map and the partition", async ({ page, freshPage }) => {
  await edit(page, TWO_TOPICS);
  await page.getByRole("combobox", { name: "Partition" }).selectOption("clicks-1");
  await button(page, "Whole cluster").click();
  await button(page, "Metrics").click();
  await page.reload();
  const other = await freshPage();
  await other.goto(await copyLink(page));
  for (const one of [page, other]) {
    await expect(one.locator(".s-partition")).toHaveCount(5);
    await expect(one.getByRole("combobox", { name: "Partition" })).toHaveValue("clicks-1");
    await expect(button(one, "Metrics")).toHaveAttribute("aria-expanded", "true");
  }
});

test("a setting shown for one topic changes that topic alone", async ({ page }) => {
  await page.goto(`./?partition=clicks-0${fragment(TWO_TOPICS)}`);
  await expect(page.locator('[data-key="acks"] .setting-name')).toHaveText("acks for clicks");
  await expect(page.locator('[data-key^="replica.lag"] .setting-name')).toContainText("for every topic");
  await page.getByRole("group", { name: "acks" }).getByText("1").click();
  await page.getByRole("group", { name: "min.insync.replicas" }).getByText("2").click();
  await screenshot(page, "two-topics");
  const changed = TWO_TOPICS.replace("topic=clicks", "$& acks=1").replace(/topic clicks.*/, "$& min.insync.replicas=2");
  await expect(await showText(page)).toHaveValue(changed);
});

test.describe("lessons", () => {
  test.use({ reducedMotion: "reduce" });

  test("a lesson keeps its step and answers through a reload, the sandbox and the course", async ({ page }) => {
    await page.goto("./?view=lessons&lesson=acks&step=3");
    await page.locator(".answer").first().click();
    const expectKept = async () => {
      await expect(step(page)).toHaveText(/^4 of/);
      await expect(page.locator(".outcome")).toContainText("Not quite");
    };
    await expectKept();
    await page.reload();
    await expectKept();
    await view(page, "Sandbox");
    await view(page, "Lessons");
    await expectKept();
    await page.getByRole("link", { name: "Course" }).click();
    await page.getByRole("link", { name: /acks: 0, 1 and all/ }).click();
    await expectKept();
  });

  test("a built-in lesson's link holds its step and setting, and neither my scenario nor my answers", async ({ page, freshPage }) => {
    await edit(page);
    await page.goto("./?view=lessons&lesson=acks&step=3");
    await page.locator(".answer").first().click();
    await expect(page).toHaveURL(/\?view=lessons&lesson=acks&step=4&answers=3-1$/);
    expect(await copyLink(page)).toMatch(/\?view=lessons&lesson=acks&step=4$/);
    await view(page, "Sandbox");
    await expect(editor(page)).toHaveValue(MINE);

    await page.goto("./?view=lessons&lesson=acks&step=99");
    await button(page, "all").click();
    const other = await freshPage();
    await other.goto(await copyLink(page));
    await expect(button(other, "all")).toHaveAttribute("aria-pressed", "true");
  });

  test("one's own lesson is shared as a lesson, at the step on screen", async ({ page, freshPage }) => {
    await edit(page, LESSON);
    await button(page, "Play as a lesson").click();
    await page.locator(".guide-next").click();
    const other = await freshPage();
    await other.goto(await copyLink(page));
    await expect(step(other)).toHaveText("2 of 5");
  });

  test("one's own lesson is shared from its start once it is played through, and by the command", async ({ page, freshPage }) => {
    await page.goto(`./?view=lessons&lesson=own&step=5${fragment(LESSON)}`);
    await expect(step(page)).toHaveText("5 of 5");
    for (const link of [await copyLink(page), isrlab(["link", "-", "--lesson", "--base", page.url()], LESSON).trim()]) {
      const other = await freshPage();
      await other.goto(link);
      await expect(step(other)).toHaveText("1 of 5");
    }
  });

  test("a lesson that was left at its end starts again from the course", async ({ page }) => {
    await page.goto("./?view=lessons&lesson=acks&step=99");
    await page.getByRole("link", { name: "Course" }).click();
    await page.getByRole("link", { name: /acks: 0, 1 and all/ }).click();
    await expect(step(page)).toHaveText(/^1 of/);
  });

  test("a list is where it was after Back, a reload and another view", async ({ page }) => {
    await page.setViewportSize({ width: 360, height: 640 });
    await page.goto("./?view=lessons");
    await page.locator(".tile").nth(15).scrollIntoViewIfNeeded();
    const place = await scrolled(page);
    expect(place).toBeGreaterThan(500);
    await page.locator(".tile").nth(15).click();
    await expect(step(page)).toBeVisible();
    expect(await scrolled(page)).toBe(0);
    await page.goBack();
    await expect.poll(() => scrolled(page)).toBe(place);
    await page.reload();
    await expect.poll(() => scrolled(page)).toBe(place);
    await button(page, "Sandbox").dispatchEvent("click");
    await expect(stage(page)).toBeVisible();
    await view(page, "Lessons");
    await expect.poll(() => scrolled(page)).toBe(place);
  });

  test("Reset can be undone", async ({ page }) => {
    await page.addInitScript(() => localStorage.setItem("isrlab.1.lessons", " acks zombie-leader"));
    await page.goto("./?view=lessons");
    await button(page, "Reset").click();
    await expect(page.getByText(/^0 of \d+ finished/)).toBeVisible();
    await button(page, "Undo the reset").click();
    await expect(page.getByText(/^2 of \d+ finished/)).toBeVisible();
  });
});

test("the toolbar fits a phone with all of its buttons", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await edit(page);
  await page.goto(`./${fragment(LESSON)}`);
  await expect(button(page, "Recent")).toBeVisible();
  await screenshot(page, "toolbar-phone");
  expect((await title(page).boundingBox())!.width).toBeGreaterThan(100);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test.describe("what the first release left behind", () => {
  test("its link to a lesson opens the lesson, with the scenario in the sandbox", async ({ page }) => {
    await page.goto(`./?view=lessons&lesson=acks&step=2${fragment(MINE)}`);
    await expect(step(page)).toHaveText(/^2 of/);
    await expect(page).toHaveURL(/step=2$/);
    await view(page, "Sandbox");
    await expect(title(page)).toHaveText("Mine");
  });

  test("its last keystrokes and playhead come back after a reload", async ({ page }) => {
    await page.goto(`./${fragment(THEIRS)}`);
    await expect(title(page)).toHaveText("Theirs");
    await page.addInitScript((text) => {
      history.replaceState("isrlab", "");
      sessionStorage.clear();
      sessionStorage.setItem("isrlab.1.parting", `${location.hash}\n4500000\nfalse\n${text}`);
    }, MINE);
    await page.reload();
    await expect(title(page)).toHaveText("Mine");
    await expect(clock(page)).toHaveText("0:04.5");
  });
});

test("damaged storage and made-up parameters do no harm, and are not passed on", async ({ page }) => {
  await page.addInitScript(() => {
    sessionStorage.setItem("isrlab.1.tab", '[["visit","1"],7');
    localStorage.setItem("isrlab.1.recent", '[["1"],null,[1,2,3,4,5]]');
  });
  await page.goto(`./?utm_source=mail&partition=nope-9${fragment(MINE)}`);
  await expect(title(page)).toHaveText("Mine");
  const link = await copyLink(page);
  expect(new URL(link).search).toBe("");
  expect(isrlab(["unlink", link])).toBe(MINE);
  await page.goto("./?view=lessons&lesson=acks&step=4&answers=3-99,0-0,x&try=nonsense");
  await expect(step(page)).toHaveText(/^4 of/);
});

test("a scenario too large for a link or for storage survives a reload", async ({ page, freshPage }) => {
  await open(page);
  await showText(page);
  const buffer = Buffer.from(MINE + `# ${"x".repeat(998)}\n`.repeat(6000));
  await page.locator(".editor input[type=file]").setInputFiles({ name: "x.isr", mimeType: "text/plain", buffer });
  await button(page, "Scenario").click();
  await expect(title(page)).toHaveText("Mine");
  await button(page, "Copy link").click();
  await expect(page.getByRole("dialog")).toContainText("too large for a link");
  await page.reload();
  await expect(title(page)).toHaveText("Mine");
  const other = await freshPage();
  await other.goto(page.url());
  await expect(other.getByRole("alert")).toContainText("limit on link size");
});
