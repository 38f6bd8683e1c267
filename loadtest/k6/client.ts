// One rider's MCP client. A failed tool call is still HTTP 200, so every call states what its
// result must hold.

import { check, sleep } from "k6";
import http, { type RefinedResponse } from "k6/http";

import { type Era, ERAS, RIDERS, TOKEN, URLS, USER_HEADER } from "./settings.ts";

type Fields = Record<string, unknown>;
type Response = RefinedResponse<"text">;

interface ToolResult {
  isError?: boolean;
  content: { text: string }[];
  structuredContent?: unknown;
}

/** The server was too busy, which is not a wrong answer. */
class Refused extends Error {}

const REFUSAL = /\\"code\\":\\"(unavailable|outcome_unknown|rate_limited)\\"/;

export function pick<T>(items: readonly T[]): T {
  return items[Math.floor(Math.random() * items.length)] as T;
}

export function unique(): string {
  return Date.now().toString(36) + Math.random().toString(36).slice(2);
}

/** Whatever `run` throws fails the run. k6 alone would log it and pass. */
export function guarded(run: () => void): void {
  try {
    run();
  } catch (error) {
    const kind = error instanceof Refused ? "refusal" : "content";
    check(null, { "nothing went wrong": () => false }, { kind });
    throw error;
  }
}

export function expect(what: string, holds: boolean, evidence: unknown): void {
  if (!holds) throw new Error(`not so: ${what}: ${JSON.stringify(evidence).slice(0, 600)}`);
  check(null, { [what]: () => holds }, { kind: "content" });
}

export class Client {
  readonly era: Era;
  private readonly identity: Record<string, string>;
  private readonly retries: number;

  /** Load counts a busy server's refusal as a failure; tests of correctness retry it. */
  constructor({ rider = Math.floor(Math.random() * RIDERS), era = pick(ERAS), retries = 0 } = {}) {
    const id = `10ad7e57${(rider % RIDERS).toString(16).padStart(16, "0")}`;
    this.identity = TOKEN ? { authorization: `Bearer ${TOKEN}` } : { [USER_HEADER]: id };
    this.era = era;
    this.retries = retries;
  }

  /** Opens as a host does, and gives the names of the tools. */
  connect(): string[] {
    const clientInfo = { name: "k6", version: "1" };
    const hello = { protocolVersion: this.era, capabilities: {}, clientInfo };
    const opened =
      this.era === "2026-07-28" ? this.rpc("server/discover", {}) : this.rpc("initialize", hello);
    expect("the server agrees on the revision", JSON.stringify(opened).includes(this.era), opened);
    const { tools } = this.rpc("tools/list", {}) as { tools: { name: string }[] };
    expect("the server has tools", tools.length > 0, tools);
    return tools.map((tool) => tool.name);
  }

  call<T>(tool: string, input: Fields, holds: (result: T) => boolean, label = tool): T {
    return this.callAtOnce(tool, [input], holds, label)[0] as T;
  }

  /** Each call goes to the next replica. */
  callAtOnce<T>(tool: string, inputs: Fields[], holds: (result: T) => boolean, label = tool): T[] {
    const first = Math.floor(Math.random() * URLS.length);
    const requests = inputs.map((input, index) =>
      this.request("tools/call", { name: tool, arguments: input }, label, first + index),
    );
    const responses = http.batch(requests) as Response[];
    return requests.map((request, index) => {
      let response = responses[index] as Response;
      for (let left = this.retries; left > 0 && REFUSAL.test(response.body); left--) {
        sleep(0.2);
        response = http.post(request.url, request.body, request.params);
      }
      const { isError, content, structuredContent } = resultOf(response) as ToolResult;
      if (isError) {
        const message = `${label} failed: ${content[0]?.text}`;
        throw REFUSAL.test(response.body) ? new Refused(message) : new Error(message);
      }
      const result = structuredContent as T;
      expect(`${label} is right`, holds(result), result);
      return result;
    });
  }

  private rpc(method: string, params: Fields): unknown {
    const request = this.request(method, params, method, 0);
    return resultOf(http.post(request.url, request.body, request.params));
  }

  private request(method: string, params: Fields, label: string, replica: number) {
    const headers: Record<string, string> = {
      ...this.identity,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": this.era,
    };
    if (this.era === "2026-07-28") {
      headers["mcp-method"] = method;
      if (typeof params.name === "string") headers["mcp-name"] = params.name;
      params._meta = {
        "io.modelcontextprotocol/protocolVersion": this.era,
        "io.modelcontextprotocol/clientCapabilities": {},
      };
    }
    return {
      method: "POST",
      url: URLS[replica % URLS.length] as string,
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
      params: { headers, tags: { name: label }, responseType: "text" as const },
    };
  }
}

function resultOf(response: Response): unknown {
  const reply = response.status === 200 ? (JSON.parse(response.body) as Fields) : {};
  if (reply.result) return reply.result;
  throw new Error(
    `HTTP ${response.status} from ${response.url}: ${response.error || response.body}`,
  );
}
