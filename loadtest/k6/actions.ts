// What riders do. Any database with the starter catalogue answers these, and each action that
// writes takes back what it added. Only receipts are left, and one empty list for each rider.

import { type Client, expect, pick, unique } from "./client.ts";
import type { Lists, Named, Page, Recalled, Written } from "./results.ts";

const sport = "skateboarding";
const TRICKS = ["Kickflip", "Heelflip", "Boardslide", "Nollie", "Manual", "Hardflip", "Nosegrind"];
const KINDS_OF_SPOT = ["skatepark", "park", "plaza", "mountain"];
const SPOT_WORDS = [...KINDS_OF_SPOT, "burnside", "whistler", "venice"];
const SPORTS = ["skateboarding", "snowboarding", "surfing", "bmx", "skiing"];
const TOPICS = ["magazines", "events", "culture", "gear", "safety", "glossary"];
const QUESTIONS = [
  "what protects my head",
  "which wheels for rough ground",
  "what does goofy mean",
];
const PERSONAL = ["any injuries?", "what am I scared of", "who taught me", "goals for this year"];
const LIST = "Load test";

export type Action = (client: Client) => void;

export const actions = {
  connect: (client) => {
    client.connect();
  },

  spotsByWord: (client) => {
    const query = pick(SPOT_WORDS);
    // A word for a kind of spot also matches those whose names lack it.
    const holds = ({ results }: Page<Named>) =>
      KINDS_OF_SPOT.includes(query)
        ? results.length > 0
        : results.some((spot) => spot.name.toLowerCase().includes(query));
    client.call("search_spots", { query }, holds, "search_spots by word");
  },

  spotsNearby: (client) => {
    const point = { latitude: 30 + Math.random() * 25, longitude: -125 + Math.random() * 150 };
    const nearestFirst = ({ results }: Page<{ distanceKm: number }>) =>
      results.length === 5 &&
      results.every((spot, index) => spot.distanceKm >= (results[index - 1]?.distanceKm ?? 0));
    client.call("search_spots", point, nearestFirst, "search_spots nearby");
  },

  searchTricks: (client) => {
    const name = pick(TRICKS);
    const input = { search: name.toLowerCase(), sport };
    client.call<Page<Named>>("search_trickipedia", input, (it) => it.results[0]?.name === name);
  },

  readTrick: (client) => {
    const name = pick(TRICKS);
    const input = { id_or_slug: name, sport };
    client.call<{ trick: Named }>("get_trick", input, (it) => it.trick.name === name);
  },

  planPath: (client) => {
    const name = pick(TRICKS);
    const input = { target_trick: name, sport };
    client.call<{ path: Named[] }>("learning_path", input, (it) => it.path.at(-1)?.name === name);
  },

  recommend: (client) => {
    const holds = (it: { recommendations: Named[] }) => it.recommendations.length > 0;
    client.call("recommend_next_trick", { sport }, holds);
  },

  knowledgeByTopic: (client) => {
    const input = { sport: pick(SPORTS), topic: pick(TOPICS) };
    const holds = ({ results }: Page<typeof input>) =>
      results.length > 0 &&
      results.every((it) => it.sport === input.sport && it.topic === input.topic);
    client.call("lookup_boardsport_knowledge", input, holds, "knowledge by topic");
  },

  knowledgeByQuestion: (client) => {
    const holds = (page: Page<unknown>) => page.results.length > 0;
    const input = { query: pick(QUESTIONS) };
    client.call("lookup_boardsport_knowledge", input, holds, "knowledge by question");
  },

  readLists: (client) => {
    const whole = ({ lists, totalListCount, truncated }: Lists) =>
      truncated ||
      (lists.length === totalListCount && lists.every((it) => it.tricks.length === it.totalTricks));
    client.call("get_user_tricklists", {}, whole);
  },

  readProgress: (client) => {
    type Totals = Record<"tricks" | "toDo" | "learning" | "landed", number>;
    const addsUp = ({ totals }: { totals: Totals }) =>
      totals.tricks === totals.toDo + totals.learning + totals.landed;
    client.call("get_progress", {}, addsUp);
  },

  recall: (client) => {
    const holds = (it: Recalled) => !!it.matchedBy && it.facts.length === Math.min(it.total, 10);
    client.call("recall_user_info", { query: pick(PERSONAL) }, holds);
  },

  workOnTrick: (client) => {
    const list = client.call<Written>("create_tricklist", { title: LIST }, (it) => it.success);
    const [list_id, trick_name] = [list.listId, `Line ${unique()}`];
    const add = { list_id, trick_name, idempotency_key: unique() };
    const { trickId } = client.call<Written>("add_trick_to_list", add, (it) => it.created);
    const land = { trick_id: trickId, status: "Complete", idempotency_key: unique() };
    const landed = client.call<Written & { newStatus: string }>(
      "update_trick_status",
      land,
      (it) => it.newStatus === "Complete",
    );
    // The landing would outlive its row.
    const undo = { change_id: landed.changeId, idempotency_key: unique() };
    client.call<{ undone: boolean }>("undo_change", undo, (it) => it.undone);
    const remove = { list_id, remove_tricks: [trick_name], idempotency_key: unique() };
    client.call<{ removed: string[] }>("update_tricklist", remove, (it) => it.removed.length === 1);
  },

  rememberAndForget: (client) => {
    const fact = `Rode spot ${unique()} today`;
    client.call<Written>(
      "remember_user_info",
      { fact, idempotency_key: unique() },
      (it) => it.created,
    );
    forgetOnly(client, fact);
  },
} satisfies Record<string, Action>;

/** Checks that the rider has the fact exactly once, and forgets it. */
export function forgetOnly(client: Client, fact: string): void {
  const input = { query: fact, limit: 50 };
  const { facts } = client.call<Recalled>("recall_user_info", input, (it) => it.total > 0);
  const same = facts.filter((it) => it.text === fact);
  expect("the fact is there once", same.length === 1, facts);
  const forgotOne = (it: { factsForgotten: number }) => it.factsForgotten === 1;
  client.call("forget_user_info", { fact_id: same[0]?.id, idempotency_key: unique() }, forgotOne);
}

/** Out of 100 actions. About one call in seven is a write. */
const SHARES: Record<keyof typeof actions, number> = {
  connect: 2,
  spotsByWord: 13,
  spotsNearby: 12,
  searchTricks: 17,
  readTrick: 7,
  planPath: 4,
  recommend: 4,
  knowledgeByTopic: 8,
  knowledgeByQuestion: 2,
  readLists: 18,
  readProgress: 4,
  recall: 5,
  workOnTrick: 3,
  rememberAndForget: 1,
};

export const MIX = Object.entries(SHARES).flatMap(([name, share]) =>
  Array<Action>(share).fill(actions[name as keyof typeof actions]),
);
