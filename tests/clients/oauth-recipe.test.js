// Walks the recipe of docs/oauth.md, with the provider's code and the service's settings taken
// from that page.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { call, connect, connectAs, sdk1, sdk2, statuses } from "./support/clients.js";
import { emptyKeychain } from "./support/provider.js";
import { freePort, ROOT, serve, sqlite } from "./support/service.js";

// Never fetched: the rider's browser stops when it is sent here.
const CALLBACK = "http://localhost:8765/callback";

/** The page's recipe, moved to free ports. */
async function readRecipe() {
  const ports = { 9101: await freePort(), 9400: await freePort() };
  const page = await readFile(path.join(ROOT, "docs/oauth.md"), "utf8");
  const section = page.split("## A complete recipe")[1];
  const recipe = section.replaceAll(/\b(9101|9400)\b/g, (port) => ports[port]);
  const block = (language) => recipe.split("```" + language + "\n")[1].split("```")[0];
  const assignments = [...block("sh").matchAll(/(\w+)=(\S+)/g)];
  const settings = Object.fromEntries(assignments.map(([, name, value]) => [name, value]));
  return {
    code: block("js"),
    settings: { ...settings, MCP_PORT: ports[9101], MCP_ADMIN_PORT: 0 },
    appId: recipe.match(/"ana", "(\w+)"/)[1],
    clientId: recipe.match(/--client-id (\S+)/)[1],
  };
}

async function startProvider(t, { code, settings }) {
  const options = { cwd: ROOT, stdio: "ignore" };
  const provider = spawn(process.execPath, ["--input-type=module", "--eval", code], options);
  t.after(() => provider.kill());
  while (!(await fetch(settings.JWT_ISSUER).catch(() => null))) {
    assert.equal(provider.exitCode, null, "the provider exited");
    await sleep(100);
  }
}

/** Fills in the provider's own pages as a browser would, and gives the callback's query. */
async function signIn(authorizationUrl, login) {
  const cookies = new Map();
  let url = authorizationUrl;
  let form;
  while (!url.href.startsWith(CALLBACK)) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const method = form ? "POST" : "GET";
    const response = await fetch(url, { method, body: form, headers, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) {
      cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    }
    if (response.headers.has("location")) {
      [url, form] = [new URL(response.headers.get("location"), url), undefined];
    } else {
      const page = await response.text();
      const prompt = page.match(/name="prompt" value="(\w+)"/)?.[1] ?? assert.fail(page);
      form = new URLSearchParams({ prompt, login, password: "any" });
    }
  }
  return url.searchParams;
}

/** Signs in from a host that has the URL, and a client id only if one is given. */
async function signedInHost(t, sdk, url, login, clientId) {
  const keychain = emptyKeychain(CALLBACK);
  if (clientId) keychain.saved.client = { client_id: clientId };
  const newTransport = () => new sdk.Http(url, { authProvider: keychain });
  const first = newTransport();
  await assert.rejects(connect(t, sdk, first), sdk.UnauthorizedError);
  const { authorizationUrl } = keychain.saved;
  if (clientId) assert.equal(authorizationUrl.searchParams.get("client_id"), clientId);
  await sdk.finishAuth(first, await signIn(authorizationUrl, login));
  return connect(t, sdk, newTransport());
}

test("the documented recipe", async (t) => {
  const [recipe, store] = await Promise.all([readRecipe(), sqlite(t)]);
  await startProvider(t, recipe);
  const [url, trusting] = await Promise.all([
    serve(t, { ...store, ...recipe.settings }),
    serve(t, store),
  ]);
  const app = await connectAs(t, sdk2, trusting, recipe.appId);
  await call(app, "add_trick_to_list", { trick_name: "Made in the app" });

  for (const sdk of [sdk1, sdk2]) {
    for (const clientId of [undefined, recipe.clientId]) {
      const how = clientId ? "registered by hand" : "registering itself";
      await t.test(`${sdk.name}, ${how}, sees and changes the rider's app lists`, async (t) => {
        const host = await signedInHost(t, sdk, url, "ana", clientId);
        assert.ok("Made in the app" in (await statuses(host)));
        const trick = `${sdk.revision} ${how}`;
        await call(host, "add_trick_to_list", { trick_name: trick });
        assert.ok(trick in (await statuses(app)));
      });
    }
  }

  await t.test("a login with no id in the app is refused, not given an empty account", (t) =>
    assert.rejects(signedInHost(t, sdk2, url, "stranger"), sdk2.UnauthorizedError),
  );
});
