// Draws docs/view.png, the README's picture: `node screenshot.js`.

import path from "node:path";
import { test } from "node:test";

import { fitted, startBrowser } from "./support/browser.js";
import { connectAs, sdk2 } from "./support/clients.js";
import { fillSampleBook, fillSampleDiary } from "./support/sample.js";
import { ROOT, serve, sqlite } from "./support/service.js";

const PANELS = [
  ["get_user_tricklists", {}, { width: 420, theme: "light" }],
  ["learning_path", { target_trick: "360 Flip" }, { width: 420, theme: "dark" }],
];

test("docs/view.png", async (t) => {
  const [url, open] = await Promise.all([serve(t, await sqlite(t)), startBrowser(t)]);
  const client = await connectAs(t, sdk2, url, "sample");
  await fillSampleBook(client);
  const panels = await Promise.all(PANELS.map((panel) => open(t, client, ...panel)));
  await fillSampleDiary(client);
  panels.push(await open(t, client, "get_sessions", { trick_name: "Heelflip" }, { width: 420 }));
  let images = "";
  for (const { page, view } of panels) {
    await fitted(view);
    const png = await page.locator("iframe").screenshot();
    images += `<img width="420" src="data:image/png;base64,${png.toString("base64")}">`;
  }
  const [{ page }] = panels;
  await page.setViewportSize({ width: 1340, height: 900 });
  await page.setContent(`<!doctype html><style>
    body { display: flex; align-items: center; gap: 16px; width: fit-content; margin: 0 }
    img { border: 1px solid #8886; border-radius: 16px }
  </style>${images}`);
  const file = path.join(ROOT, "docs/view.png");
  await page.locator("body").screenshot({ path: file, omitBackground: true });
});
