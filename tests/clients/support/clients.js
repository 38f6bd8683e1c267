// The three official clients, behind the same few methods.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import path from "node:path";
import { createInterface } from "node:readline";

import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";

const INFO = { name: "trickbook-tests", version: "1" };

export const sdk1 = {
  name: "@modelcontextprotocol/sdk 1",
  revision: "2025-11-25",
  newClient: () => new ClientV1(INFO),
  Http: HttpV1,
  Stdio: StdioV1,
  UnauthorizedError,
  finishAuth: (transport, callback) => transport.finishAuth(callback.get("code")),
};

export const sdk2 = {
  name: "@modelcontextprotocol/client 2",
  revision: "2026-07-28",
  newClient: () => new v2.Client(INFO, { versionNegotiation: { mode: "auto" } }),
  Http: v2.StreamableHTTPClientTransport,
  Stdio: StdioV2,
  UnauthorizedError: v2.UnauthorizedError,
  finishAuth: (transport, callback) => transport.finishAuth(callback),
};

/** Connects, and checks that the two sides settled on the revision that this SDK stands for. */
export async function connect(t, sdk, transport) {
  const client = sdk.newClient();
  // Version 1 tells the revision only to its transport.
  const setRevision = t.mock.fn(transport.setProtocolVersion ?? (() => {}));
  transport.setProtocolVersion = setRevision;
  t.after(() => client.close());
  await client.connect(transport);
  const revision =
    client.getNegotiatedProtocolVersion?.() ?? setRevision.mock.calls.at(-1).arguments[0];
  assert.equal(revision, sdk.revision);
  return client;
}

export function connectAs(t, sdk, url, rider) {
  return connect(t, sdk, new sdk.Http(url, { requestInit: { headers: { "x-user-id": rider } } }));
}

export async function connectPythonAs(t, url, rider) {
  const script = path.join(import.meta.dirname, "python_client.py");
  const python = spawn("python3", [script, url, rider], { stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => python.kill());
  const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
  const answer = async () => JSON.parse((await lines.next()).value ?? assert.fail("Python exited"));
  const ask = (...call) => {
    python.stdin.write(`${JSON.stringify(call)}\n`);
    return answer();
  };
  assert.equal(await answer(), "2026-07-28");
  return {
    listTools: () => ask("list_tools"),
    callTool: (call) => ask("call_tool", call.name, call.arguments),
    readResource: ({ uri }) => ask("read_resource", uri),
    complete: ({ ref, argument }) => ask("complete", ref, argument),
    getPrompt: (prompt) => ask("get_prompt", prompt.name, prompt.arguments),
  };
}

/** The data of a call that must succeed. */
export async function call(client, name, args = {}) {
  const { isError, content, structuredContent } = await client.callTool({ name, arguments: args });
  assert.ok(!isError, content[0].text);
  assert.deepEqual(JSON.parse(content[0].text), structuredContent);
  return structuredContent;
}

/** Each of the rider's tricks with its status, as the store has them. */
export async function statuses(client) {
  const { lists } = await call(client, "get_user_tricklists");
  return Object.fromEntries(lists.flatMap((list) => list.tricks).map((it) => [it.name, it.status]));
}
