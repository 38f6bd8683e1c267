// A host that is given nothing but the service's URL has to find the sign-in by itself.

import assert from "node:assert/strict";
import { test } from "node:test";

import { call, connect, connectAs, sdk1, sdk2, statuses } from "./support/clients.js";
import { emptyKeychain, signIn, startProvider } from "./support/provider.js";
import { freePort, serve, sqlite } from "./support/service.js";

const KICKFLIP = { trick_name: "Kickflip", sport: "skateboarding" };

/** The public URL is the tokens' audience, so the port has to be known before the start. */
async function serveBehind(t, provider, settings) {
  const port = await freePort();
  const address = { MCP_PORT: port, MCP_ADMIN_PORT: 0, MCP_PUBLIC_URL: `http://127.0.0.1:${port}` };
  return serve(t, { ...settings, ...address, JWT_ISSUER: provider.issuer });
}

function newHost(t, sdk, url) {
  const keychain = emptyKeychain();
  let transport;
  return {
    connect: () => connect(t, sdk, (transport = new sdk.Http(url, { authProvider: keychain }))),
    /** Expects `attempt` to send the rider to the provider, and gives what it asked for there. */
    async signInAfter(attempt, form) {
      await assert.rejects(attempt, sdk.UnauthorizedError);
      const { authorizationUrl } = keychain.saved;
      await sdk.finishAuth(transport, await signIn(authorizationUrl, form));
      return authorizationUrl.searchParams;
    },
  };
}

test("with oidc-provider", async (t) => {
  const [provider, store] = await Promise.all([startProvider(t), sqlite(t)]);
  const [closed, open, trusting] = await Promise.all([
    serveBehind(t, provider, store),
    serveBehind(t, provider, { ...store, MCP_PUBLIC_CATALOG: "true" }),
    serve(t, store),
  ]);
  const stored = async (rider) => statuses(await connectAs(t, sdk2, trusting, rider));

  for (const sdk of [sdk1, sdk2]) {
    await t.test(`${sdk.name} signs in with PKCE and writes as that rider`, async (t) => {
      const [host, rider] = [newHost(t, sdk, closed), crypto.randomUUID()];
      const asked = await host.signInAfter(host.connect(), { rider });
      assert.equal(asked.get("code_challenge_method"), "S256");
      assert.equal(asked.get("resource"), closed.href);
      await call(await host.connect(), "add_trick_to_list", KICKFLIP);
      assert.deepEqual(await stored(rider), { Kickflip: "To Do" });
    });

    await t.test(`${sdk.name} browses a public catalogue, and signs in to write`, async (t) => {
      const [host, rider] = [newHost(t, sdk, open), crypto.randomUUID()];
      const client = await host.connect();
      assert.ok((await call(client, "search_spots", { query: "Burnside" })).total > 0);
      await host.signInAfter(call(client, "add_trick_to_list", KICKFLIP), { rider });
      await call(client, "add_trick_to_list", KICKFLIP);
      assert.deepEqual(await stored(rider), { Kickflip: "To Do" });
    });

    await t.test(`${sdk.name} asks again when the rider had granted only reading`, async (t) => {
      const [host, rider] = [newHost(t, sdk, closed), crypto.randomUUID()];
      await host.signInAfter(host.connect(), { rider, refuse: "trickbook:write" });
      const client = await host.connect();
      await host.signInAfter(call(client, "add_trick_to_list", KICKFLIP), { rider });
      assert.deepEqual(await statuses(client), {});
      await call(client, "add_trick_to_list", KICKFLIP);
      assert.deepEqual(await stored(rider), { Kickflip: "To Do" });
    });
  }
});
