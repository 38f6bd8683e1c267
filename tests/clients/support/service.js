// The service and its stores, each living as long as the test that asked for it.

import { execFile, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export const ROOT = path.resolve(import.meta.dirname, "../../..");
export const BINARY = path.resolve(ROOT, process.env.TRICKBOOK_BIN ?? "target/debug/trickbook-mcp");
export const run = promisify(execFile);

// Nothing is inherited, because the caller's shell may point at a real database.
const DEFAULTS = { MCP_EMBEDDINGS: "false", MCP_PORT: "0" };

/** The settings of a new SQLite store. */
export async function sqlite(t) {
  const directory = await mkdtemp(path.join(tmpdir(), "trickbook-"));
  t.after(() => rm(directory, { recursive: true, maxRetries: 5 }));
  return { ...DEFAULTS, MCP_DATA_DIR: directory };
}

/** The settings of a new one-node replica set. */
export async function mongodb(t) {
  const env = { ...process.env, PYTHONPATH: path.join(ROOT, "scripts") };
  const script = path.join(import.meta.dirname, "replica_set.py");
  const rig = spawn("python3", [script], { env, stdio: ["pipe", "pipe", "inherit"] });
  stopAfter(t, rig, "SIGTERM");
  for await (const uri of createInterface(rig.stdout)) {
    return { ...DEFAULTS, MONGODB_URI: uri, MCP_AUTH: "header" };
  }
  throw new Error("MongoDB did not start");
}

/** Serves HTTP, and gives the URL of /mcp once the service is ready. */
export function serve(t, settings) {
  const server = spawn(BINARY, ["serve"], { env: settings, stdio: ["ignore", "ignore", "pipe"] });
  stopAfter(t, server, "SIGKILL");
  return new Promise((resolve, reject) => {
    const log = [];
    let url;
    createInterface(server.stderr).on("line", (line) => {
      log.push(line);
      const entry = line.startsWith("{") ? JSON.parse(line) : {};
      if (entry.message === "listening") url = new URL(entry.url);
      if (entry.message === "ready") resolve(url);
    });
    server.on("error", reject);
    server.on("close", () => reject(new Error(`The service exited:\n${log.join("\n")}`)));
  });
}

/** Picks below the ephemeral range, so that no outgoing connection takes it in the meantime. */
export async function freePort() {
  const port = randomInt(12_000, 32_000);
  const probe = createServer().listen(port, "127.0.0.1");
  try {
    await once(probe, "listening");
  } catch (error) {
    if (error.code === "EADDRINUSE") return freePort();
    throw error;
  }
  await once(probe.close(), "close");
  return port;
}

function stopAfter(t, child, signal) {
  t.after(() => child.kill(signal) && once(child, "exit"));
}
