// A rider's first visit, through each official client, on each store, with every skatepark loaded.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { call, connectAs, connectPythonAs, sdk1, sdk2, statuses } from "./support/clients.js";
import { BINARY, ROOT, mongodb, run, serve, sqlite } from "./support/service.js";

const SKATEPARKS = path.join(ROOT, "../shared/data/skateparks.csv");
const skip = !existsSync(SKATEPARKS) && process.env.CI !== "true" && `${SKATEPARKS} is absent`;

const CLIENTS = {
  [sdk1.name]: (t, url) => connectAs(t, sdk1, url, "ana"),
  [sdk2.name]: (t, url) => connectAs(t, sdk2, url, "ben"),
  "PyPI's mcp": (t, url) => connectPythonAs(t, url, "cat"),
};

async function visit(client, url) {
  const { tools } = await client.listTools();
  const health = await (await fetch(new URL("/health", url))).json();
  assert.equal(tools.length, health.tools);

  const { results } = await call(client, "search_spots", { query: "Burnside Skatepark" });
  const imported = results.find((spot) => spot.latitude === 45.5229649);
  assert.equal(results[0].name, "Burnside Skatepark");
  assert.deepEqual([imported?.name, imported?.longitude], ["Burnside Skatepark", -122.6634375]);

  const list = await call(client, "create_tricklist", { title: "Burnside goals" });
  assert.equal(list.created, true);
  const trick = { list_id: list.listId, trick_name: "kickflip", sport: "skateboarding" };
  const { trickId } = await call(client, "add_trick_to_list", trick);
  assert.deepEqual(await statuses(client), { Kickflip: "To Do" });
  const landing = { trick_id: trickId, status: "Complete", spot_id: imported.id };
  await call(client, "update_trick_status", landing);
  assert.deepEqual(await statuses(client), { Kickflip: "Complete" });

  const { contents } = await client.readResource({
    uri: "trickbook://rider/lists/Burnside%20goals",
  });
  assert.equal(JSON.parse(contents[0].text).lists[0].completed, 1);
  const { messages } = await client.getPrompt({ name: "review_progress", arguments: {} });
  assert.match(messages[0].content.text, /Kickflip/);

  const { completion } = await client.complete({
    ref: { type: "ref/resource", uri: "trickbook://rider/lists/{list_name}" },
    argument: { name: "list_name", value: "burn" },
  });
  assert.deepEqual(completion.values, ["Burnside goals"]);

  const failed = await client.callTool({ name: "create_tricklist", arguments: { title: " " } });
  assert.equal(failed.isError, true);
  assert.equal(JSON.parse(failed.content[0].text).code, "invalid_argument");
}

for (const store of [sqlite, mongodb]) {
  test(`on ${store.name}`, { skip }, async (t) => {
    const env = await store(t);
    const { stdout } = await run(BINARY, ["import", "spots", SKATEPARKS], { env });
    assert.match(stdout, /^27480 spots added/m);
    await run(BINARY, ["seed"], { env });
    const url = await serve(t, env);
    for (const [name, connect] of Object.entries(CLIENTS)) {
      await t.test(`${name} finds a spot, lists a trick and lands it`, async (t) => {
        await visit(await connect(t, url), url);
      });
    }
  });
}
