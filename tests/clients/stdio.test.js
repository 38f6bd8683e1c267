import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";

import { call, connect, sdk1, sdk2, statuses } from "./support/clients.js";
import { BINARY, ROOT, sqlite } from "./support/service.js";

const manifest = async (name) => JSON.parse(await readFile(path.join(ROOT, name), "utf8"));

/** Starts the server as .mcp.json tells a host to. */
async function launch(t, sdk, settings) {
  const { mcpServers } = await manifest(".mcp.json");
  const env = { ...settings, PATH: path.dirname(BINARY) };
  const transport = new sdk.Stdio({ ...mcpServers.trickbook, env, stderr: "ignore" });
  // A line on standard output that is not protocol would come here.
  transport.onerror = assert.ifError;
  return connect(t, sdk, transport);
}

test("two processes on one new SQLite file", async (t) => {
  const settings = await sqlite(t);
  const both = await Promise.all([sdk1, sdk2].map((sdk) => launch(t, sdk, settings)));
  const [older, newer] = both;

  await t.test("offer the same tools", async () => {
    const [first, second] = await Promise.all(both.map((client) => client.listTools()));
    assert.ok(first.tools.some((tool) => tool.name === "search_spots"));
    assert.deepEqual(first.tools, second.tools);
  });

  await t.test("are the program and version that server.json describes", async () => {
    const { version, packages } = await manifest("server.json");
    const running = older.getServerVersion();
    assert.deepEqual(
      [packages[0].identifier, packages[0].version],
      [running.name, running.version],
    );
    assert.equal(version, running.version);
  });

  await t.test("load the starter catalogue once between them", async () => {
    for (const client of both) {
      const { results } = await call(client, "search_spots", { query: "Burnside Skatepark" });
      assert.equal(results.filter((spot) => spot.name === "Burnside Skatepark").length, 1);
    }
  });

  await t.test("see each other's writes at once", async () => {
    await call(older, "create_tricklist", { title: "Flat", tricks: ["Heelflip"] });
    assert.deepEqual(await statuses(newer), { Heelflip: "To Do" });
    await call(newer, "update_trick_status", { trick_name: "Heelflip", status: "Complete" });
    assert.deepEqual(await statuses(older), { Heelflip: "Complete" });
  });

  await t.test("make one list when both are asked for it together", async () => {
    const racers = Array.from({ length: 10 }, (_, index) => both[index % 2]);
    const create = (client) => call(client, "create_tricklist", { title: "Bowl" });
    const replies = await Promise.all(racers.map(create));
    assert.equal(replies.filter((reply) => reply.created).length, 1);
    assert.equal(new Set(replies.map((reply) => reply.listId)).size, 1);
  });

  await t.test("keep their lists from a process that serves another rider", async (t) => {
    const stranger = await launch(t, sdk2, { ...settings, MCP_DEV_USER_ID: "stranger" });
    assert.deepEqual(await statuses(stranger), {});
  });
});
