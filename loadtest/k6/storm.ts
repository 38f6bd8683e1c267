// A retry storm: each write is sent many times at once, over all replicas, under one key, under
// new keys and under none. Afterwards each must have happened exactly once.

import exec from "k6/execution";
import type { Options } from "k6/options";

import { forgetOnly } from "./actions.ts";
import { Client, expect, guarded, unique } from "./client.ts";
import type { Lists, Written } from "./results.ts";
import { count, strict, VUS } from "./settings.ts";

const STORMS = count("LOAD_STORMS", 200);
const COPIES = 8;

export const options: Options = {
  ...strict,
  scenarios: {
    storm: { executor: "shared-iterations", vus: Math.min(VUS, STORMS), iterations: STORMS },
  },
  batchPerHost: COPIES,
  teardownTimeout: "10m",
};

/** Two storms in a row share a rider, so that different writes meet at one lock too. */
function subject(run: string, storm: number) {
  const client = new Client({ rider: Math.floor(storm / 2), retries: 20 });
  return { client, title: `Storm ${run} ${storm}`, fact: `Rode out storm ${run}x${storm}` };
}

function underOneKey(client: Client, tool: string, input: object): void {
  const copies = Array<Record<string, unknown>>(COPIES).fill({
    ...input,
    idempotency_key: unique(),
  });
  const replies = client.callAtOnce<Written>(tool, copies, (it) => it.success && it.created);
  const texts = new Set(replies.map((reply) => JSON.stringify({ ...reply, replayed: null })));
  expect("one key gets one reply", texts.size === 1, replies);
  expect("repeats say so", replies.filter((it) => !it.replayed).length <= 1, replies);
}

function underNewKeysOrNone(client: Client, tool: string, input: object): void {
  const copies = Array.from({ length: COPIES }, (_, index) => ({
    ...input,
    idempotency_key: index % 2 ? unique() : undefined,
  }));
  const replies = client.callAtOnce<Written>(tool, copies, (it) => it.success);
  expect("only one copy creates", replies.filter((it) => it.created).length <= 1, replies);
}

export const setup = unique;

export default function (run: string): void {
  guarded(() => {
    const { client, title, fact } = subject(run, exec.scenario.iterationInTest);
    const send = exec.scenario.iterationInTest % 2 ? underOneKey : underNewKeysOrNone;
    send(client, "create_tricklist", { title });
    const add = { list_name: title, sport: "skateboarding" };
    underOneKey(client, "add_trick_to_list", { ...add, trick_name: "Kickflip" });
    underNewKeysOrNone(client, "add_trick_to_list", { ...add, trick_name: "Heelflip" });
    underNewKeysOrNone(client, "remember_user_info", { fact });
  });
}

export function teardown(run: string): void {
  guarded(() => {
    for (let storm = 0; storm < STORMS; storm++) {
      const { client, title, fact } = subject(run, storm);
      const input = { list_name: title };
      const { lists } = client.call<Lists>("get_user_tricklists", input, (it) => !it.truncated);
      const names = lists.map((list) => list.tricks.map((trick) => trick.name).join());
      expect("no twins are left", names.join("|") === "Kickflip,Heelflip", lists);
      const remove = { ...input, idempotency_key: unique() };
      client.call<Written>("delete_tricklist", remove, (it) => it.success);
      forgetOnly(client, fact);
    }
  });
}
