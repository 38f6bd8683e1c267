// The baseline: a stateless MCP server on the official TypeScript SDK, to measure ours against.
// Usage: node server.ts PORT MONGODB_URI KNOWLEDGE_JSON

import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";

import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import { McpServer } from "@modelcontextprotocol/server";
import { MongoClient } from "mongodb";

import * as catalog from "./catalog.ts";
import * as lists from "./lists.ts";

const [port, uri, knowledgeFile] = process.argv.slice(2);
if (!port || !uri || !knowledgeFile) throw new Error("usage: PORT MONGODB_URI KNOWLEDGE_JSON");

const db = (await MongoClient.connect(uri, { maxPoolSize: 64 })).db("TrickList2");
const knowledge = JSON.parse(await readFile(knowledgeFile, "utf8")) as catalog.Knowledge[];
// Loading the data has made the indexes for riders' lists, which are the same for both servers.
await catalog.createIndexes(db);

function reply(result: Record<string, unknown>) {
  const text = JSON.stringify(result);
  return { content: [{ type: "text" as const, text }], structuredContent: result };
}

function serverFor(rider: string): McpServer {
  const server = new McpServer({ name: "baseline", version: "1.0.0" });
  server.registerTool("lookup_boardsport_knowledge", catalog.knowledgeTool, (input) =>
    reply(catalog.lookUpKnowledge(knowledge, input)),
  );
  server.registerTool("search_spots", catalog.spotsTool, async (input) =>
    reply(await catalog.searchSpots(db, input)),
  );
  server.registerTool("search_trickipedia", catalog.tricksTool, async (input) =>
    reply(await catalog.searchTricks(db, input)),
  );
  server.registerTool("get_user_tricklists", lists.readTool, async () =>
    reply(await lists.readLists(db, rider)),
  );
  server.registerTool("add_trick_to_list", lists.addTool, async (input) =>
    reply(await lists.addTrick(db, rider, input)),
  );
  return server;
}

async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const rider = request.headers["x-user-id"];
  if (request.method !== "POST" || typeof rider !== "string") {
    response.writeHead(request.url === "/ready" ? 200 : 400).end();
    return;
  }
  const server = serverFor(rider);
  const transport = new NodeStreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  response.on("close", () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response, await json(request));
}

createServer((request, response) => {
  handle(request, response).catch((error: unknown) => {
    console.error(error);
    response.destroy();
  });
}).listen(Number(port), "127.0.0.1");
