// The MCP Apps view in Chromium. VIEW_FROM_SOURCE=1 takes it from src/, so that no build is needed.

import assert from "node:assert/strict";
import { test } from "node:test";

import axe from "axe-core";

import { fitted, startBrowser } from "./support/browser.js";
import { call, connectAs, sdk2, statuses } from "./support/clients.js";
import { fillSampleBook, fillSampleDiary } from "./support/sample.js";
import { serve, sqlite } from "./support/service.js";

const LISTS = ["get_user_tricklists", {}];
const PATH = ["learning_path", { target_trick: "360 Flip", sport: "skateboarding" }];
const DIARY = ["get_sessions", { trick_name: "heelflip" }];
const MARKUP = "<img src=x onerror=alert(1)>";

const box = (view, name) => view.getByRole("checkbox", { name });
const shows = (view, text) => view.getByText(text).first().waitFor();

test("the view", async (t) => {
  const [url, open] = await Promise.all([serve(t, await sqlite(t)), startBrowser(t)]);
  const newRider = (t) => connectAs(t, sdk2, url, crypto.randomUUID());
  /** A test with a rider of its own, who has the sample book. */
  const check = (name, body) =>
    t.test(name, async (t) => {
      const client = await newRider(t);
      await fillSampleBook(client);
      await body(client, (tool, options) => open(t, client, ...tool, options), t);
    });

  await check("saves a tick, tells the model, and takes the tick back", async (client, show) => {
    const { page, view } = await show(LISTS);
    await shows(view, "2 of 5 landed");
    await box(view, "Kickflip").click();
    await shows(view, "3 of 5 landed");
    assert.equal((await statuses(client)).Kickflip, "Complete");
    await page.waitForFunction(() =>
      /Kickflip.*Complete/.test(window.modelContext?.content[0].text),
    );
    await box(view, "Kickflip").click();
    await shows(view, "2 of 5 landed");
    assert.equal((await statuses(client)).Kickflip, "Learning");
    assert.equal((await call(client, "get_progress", {})).totals.landed, 3);
  });

  await check("works by keyboard alone, and keeps the focus", async (client, show) => {
    const { page, view } = await show(LISTS);
    const focused = (control) => control.and(view.locator(":focus-visible")).waitFor();
    // The frame is another process, so a key can overtake the focus on its way there.
    const tabThrough = async (...controls) => {
      for (const control of controls) {
        await page.keyboard.press("Tab");
        await focused(control);
      }
    };
    const heading = (name) => view.locator("summary", { hasText: name });
    const tricks = ["Ollie", "Pop Shove-it", "Kickflip", "Heelflip"].map((it) => box(view, it));
    await tabThrough(view.getByRole("button"), heading("Flatground"), ...tricks);
    await page.keyboard.press("Space");
    await shows(view, "3 of 5 landed");
    assert.equal((await statuses(client)).Heelflip, "Complete");
    await focused(box(view, "Heelflip"));
    await tabThrough(box(view, "360 Flip"), heading("Mini ramp"));
    await page.keyboard.press("Enter");
    await box(view, "Drop In").waitFor({ state: "hidden" });
  });

  await check("ignores clicks while a tick is being saved", async (client, show, t) => {
    const held = Promise.withResolvers();
    const callServer = t.mock.fn((call) => held.promise.then(() => client.callTool(call)));
    const { view } = await show(LISTS, { callServer });
    await box(view, "Heelflip").dblclick();
    held.resolve();
    await shows(view, "3 of 5 landed");
    assert.equal(callServer.mock.callCount(), 1);
    assert.equal(await box(view, "Heelflip").isChecked(), true);
  });

  await check("undoes a tick that failed, says why, and can refresh", async (client, show) => {
    const { view } = await show(LISTS);
    await call(client, "update_tricklist", {
      list_name: "Flatground",
      remove_tricks: ["Heelflip"],
    });
    await box(view, "Heelflip").click();
    await view
      .getByRole("alert")
      .filter({ hasText: /^[A-Z].* trick/ })
      .waitFor();
    assert.equal(await box(view, "Heelflip").isChecked(), false);
    await view.getByRole("button", { name: "Refresh" }).click();
    await shows(view, "2 of 4 landed");
  });

  await check("undoes a tick that the host refused", async (_, show) => {
    const callServer = () => Promise.reject(new Error("The rider said no."));
    const { view } = await show(LISTS, { callServer });
    await box(view, "Ollie").click();
    await shows(view, "The rider said no.");
    assert.equal(await box(view, "Ollie").isChecked(), true);
  });

  await check("offers no change where the host calls no tools", async (_, show) => {
    const { view } = await show(LISTS, { capabilities: {} });
    assert.equal(await box(view, "Ollie").isDisabled(), true);
    assert.equal(await view.getByRole("button").count(), 0);
  });

  await check("shows markup in a title, a name and notes as text", async (client, show) => {
    await call(client, "create_tricklist", { title: MARKUP, tricks: [MARKUP] });
    await call(client, "update_trick_status", {
      trick_name: MARKUP,
      status: "Learning",
      notes: MARKUP,
    });
    const { view } = await show(LISTS);
    assert.equal(await view.getByText(MARKUP, { exact: true }).count(), 3);
    assert.equal(await view.locator("img").count(), 0);
  });

  await check("pages through a long book", async (_, show) => {
    const { view } = await show(["get_user_tricklists", { limit: 1 }]);
    await view.getByRole("button", { name: "Next page" }).click();
    await shows(view, "Rock to Fakie");
    assert.equal(await view.getByRole("button", { name: "Next page" }).count(), 0);
  });

  await check("draws a learning path, with the next step marked", async (client, show) => {
    const { path } = await call(client, ...PATH);
    const { view } = await show(PATH);
    const texts = (selector) => view.locator(`${selector} .name > :first-child`).allTextContents();
    assert.deepEqual(
      await texts("li"),
      path.map((step) => step.name),
    );
    assert.deepEqual(await texts("li:has-text('Landed')"), ["Ollie", "Pop Shove-it"]);
    assert.deepEqual(await texts("li:has-text('Next up')"), ["Kickflip"]);
    assert.ok((await texts("li:has-text('Covered')")).includes("Pushing"));
    await shows(view, "2 to go");
  });

  await check("draws a trick's rate in each week, to scale", async (client, show) => {
    await fillSampleDiary(client);
    const { view } = await show(DIARY);
    await shows(view, "Improving");
    await shows(view, "Jun 2, 2026");
    await shows(view, "Week of Jun 29: 40% of 40 attempts");
    const share = (bar) => Math.round((100 * bar.offsetHeight) / bar.parentNode.offsetHeight);
    const bars = await view.locator(".bar").all();
    const [nothingLanded, ...heights] = await Promise.all(bars.map((bar) => bar.evaluate(share)));
    assert.ok(nothingLanded < 3);
    assert.deepEqual(heights, [5, 15, 10, 30, 40, 60]);
  });

  await check("marks the days ridden, and loads earlier months", async (client, show) => {
    await fillSampleDiary(client);
    const { view } = await show(["get_sessions", { limit: 2 }]);
    const ridden = () => view.locator(".ridden").allTextContents();
    const earlier = view.getByRole("button", { name: "Earlier month", disabled: false });
    await earlier.waitFor();
    assert.deepEqual(await ridden(), ["1", "4", "9"]);
    // The first of July 2026 is a Wednesday.
    const firstWeek = await view.locator("tr:nth-child(2) td").allTextContents();
    assert.deepEqual(firstWeek.slice(0, 4), ["", "", "1, 1 session", "2"]);

    await earlier.press("Enter");
    await shows(view, "June 2026");
    await earlier.waitFor();
    assert.deepEqual(await ridden(), ["2", "11", "20", "25"]);
    await shows(view, "Heelflip 6/20");
    await view.getByRole("button", { name: "Later month" }).click();
    await shows(view, "July 2026");
  });

  await check("says when a month is not whole, or there is no session", async (client, show) => {
    await shows((await show(DIARY)).view, "No sessions.");
    await fillSampleDiary(client);
    await call(client, "log_session", { date: "2026-07-10", spot: MARKUP, tricks: [MARKUP] });
    const { view } = await show(["get_sessions", { limit: 2 }], { capabilities: {} });
    await shows(view, "Earlier sessions are not shown.");
    assert.equal(await view.getByText(MARKUP, { exact: true }).count(), 2);
  });

  await check("follows the host's theme and colours as they change", async (_, show) => {
    const { page, view } = await show(LISTS);
    const background = (colour) =>
      view.waitForFunction((it) => getComputedStyle(document.body).backgroundColor === it, colour);
    const change = (context) => page.evaluate((it) => window.bridge.setHostContext(it), context);
    await background("rgb(255, 255, 255)");
    await change({ theme: "dark" });
    await background("rgb(27, 28, 30)");
    await change({
      theme: "dark",
      styles: { variables: { "--color-background-primary": "navy" } },
    });
    await background("rgb(0, 0, 128)");
  });

  for (const theme of ["light", "dark"]) {
    await check(`fits a phone and passes axe, ${theme}`, async (client, show) => {
      await call(client, "create_tricklist", { title: "W".repeat(120), tricks: ["M".repeat(120)] });
      await fillSampleDiary(client);
      const long = { date: "2026-07-10", spot: "W".repeat(120), tricks: ["Heelflip"] };
      await call(client, "log_session", long);
      for (const tool of [LISTS, PATH, DIARY]) {
        const { view } = await show(tool, { theme, width: 320 });
        await fitted(view);
        assert.equal(await view.evaluate(() => document.documentElement.scrollWidth), 320);
        await view.evaluate(axe.source);
        const { violations } = await view.evaluate(() => window.axe.run());
        assert.deepEqual(
          violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
          [],
        );
      }
    });
  }

  await t.test("says when there are no lists, or the call failed", async (t) => {
    const client = await newRider(t);
    await shows((await open(t, client, ...LISTS)).view, "No lists yet.");
    const failing = { name: "learning_path", arguments: { target_trick: "Zzyzx" } };
    const { error } = JSON.parse((await client.callTool(failing)).content[0].text);
    const { view } = await open(t, client, failing.name, failing.arguments);
    assert.equal(await view.getByRole("alert").textContent(), error);
  });
});
