// A host for the view: Chromium, with the bridge in its page and a real client behind that.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";

import {
  getToolUiResourceUri,
  RESOURCE_MIME_TYPE,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { build } from "esbuild";
import { chromium } from "playwright-core";

import { ROOT, run } from "./service.js";

const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"];

/** Gives a function that calls a tool and shows its result, as a host does. */
export async function startBrowser(t) {
  const found = async () => (await run("which", ["chromium"])).stdout.trim();
  const executablePath = process.env.CHROMIUM ?? (await found());
  const browser = await chromium.launch({ executablePath, args: OFFLINE });
  t.after(() => browser.close());
  const entryPoints = [path.join(import.meta.dirname, "bridge.js")];
  const { outputFiles } = await build({ entryPoints, bundle: true, write: false });

  return async (t, client, name, args, options = {}) => {
    const { width = 640, theme = "light", callServer = (call) => client.callTool(call) } = options;
    const { capabilities = { serverTools: {}, updateModelContext: { text: {} } } } = options;
    const page = await browser.newPage({ viewport: { width, height: 900 }, deviceScaleFactor: 2 });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => faults.push(request.url()));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    t.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    await page.exposeFunction("callServer", callServer);
    await page.addScriptTag({ content: outputFiles[0].text });
    const html = await viewOf(client, name);
    const result = await client.callTool({ name, arguments: args });
    const shown = { html, args, result, capabilities, context: { theme } };
    await page.evaluate((shown) => window.showView(shown), shown);
    const view = page.frames()[1];
    await view.getByText("Loading…").waitFor({ state: "detached" });
    return { page, view };
  };
}

async function viewOf(client, toolName) {
  if (process.env.VIEW_FROM_SOURCE) {
    const files = ["view.html", "view.css", "elements.js", "diary.js", "view.js"];
    const read = (file) => readFile(path.join(ROOT, "src/mcp/view", file), "utf8");
    const [html, css, ...modules] = await Promise.all(files.map(read));
    const script = modules.join("").replaceAll(/^import .*\n/gm, "");
    return html.replace("/*STYLE*/", () => css).replace("/*SCRIPT*/", () => script);
  }
  const { tools } = await client.listTools();
  const uri = getToolUiResourceUri(tools.find((tool) => tool.name === toolName));
  const { contents } = await client.readResource({ uri });
  assert.equal(contents[0].mimeType, RESOURCE_MIME_TYPE);
  return contents[0].text;
}

/** Waits until the host has given the frame the height that the view asked for. */
export function fitted(view) {
  const fits = () => Math.abs(innerHeight - document.documentElement.offsetHeight) <= 1;
  return view.waitForFunction(fits);
}
