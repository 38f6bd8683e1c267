// Every tool in each protocol era, for correctness alone.

import exec from "k6/execution";
import type { Options } from "k6/options";

import { actions } from "./actions.ts";
import { Client, expect, guarded, unique } from "./client.ts";
import type { Lists, Named, Page, Written } from "./results.ts";
import { ERAS, strict } from "./settings.ts";

export const options: Options = { ...strict, vus: 1, iterations: ERAS.length };

export default function (): void {
  guarded(() => {
    const client = new Client({ era: ERAS[exec.scenario.iterationInTest], retries: 20 });
    for (const action of Object.values(actions)) action(client);
    visitSpot(client);
    browse(client);
    deleteAndUndo(client);
    keepDiary(client);
  });
}

function visitSpot(client: Client): void {
  const query = "Burnside Skatepark";
  const found = client.call<Page<Named>>("search_spots", { query }, (it) => it.total > 0);
  const id = found.results[0]?.id;
  const isIt = (it: { spot: Named }) => it.spot.id === id && it.spot.name === query;
  client.call("get_spot", { id }, isIt);
  client.call("tricks_at_spot", { spot_name: id }, isIt);

  const save = { spot_id: id, idempotency_key: unique() };
  const saved = client.call<Partial<Written>>("save_spot", save, (it) => it.success === true);
  const holdsIt = (page: Page<Named>) => page.results.some((spot) => spot.id === id);
  client.call("search_spots", { query, saved: true }, holdsIt);
  if (saved.changeId) undo(client, saved.changeId);
}

function browse(client: Client): void {
  const similar = { trick_name: "Kickflip", sport: "skateboarding" };
  client.call<Page<Named>>("similar_tricks", similar, (it) => it.results.length > 0);
  const query = "Video Days";
  client.call<Page<{ title: string }>>(
    "search_films",
    { query },
    (it) => it.results[0]?.title === query,
  );
  const featuring = { trick_name: "Kickflip" };
  client.call("films_featuring_trick", featuring, (it) => JSON.stringify(it).includes("Kickflip"));

  // The starter catalogue has no events.
  const isPage = (page: Page<Named>) => page.results.length === Math.min(page.total, 5);
  for (const { id } of client.call("search_events", {}, isPage).results.slice(0, 1)) {
    client.call<{ event: Named }>("get_event", { slug_or_id: id }, (it) => it.event.id === id);
  }
}

function deleteAndUndo(client: Client): void {
  const list = { title: `Smoke ${unique()}`, tricks: ["Kickflip"], sport: "skateboarding" };
  const list_id = client.call<Written>("create_tricklist", list, (it) => it.success).listId;
  const remove = () =>
    client.call<Written>(
      "delete_tricklist",
      { list_id, idempotency_key: unique() },
      (it) => it.success,
    );
  undo(client, remove().changeId);
  const { lists } = client.call<Lists>("get_user_tricklists", { list_id }, (it) => !it.truncated);
  expect("undo brings the list back", lists[0]?.tricks[0]?.name === "Kickflip", lists);
  remove();
}

function keepDiary(client: Client): void {
  const name = `Smoke ${unique()}`;
  const spot = { name, near: "Denver", idempotency_key: unique() };
  const added = client.call<Written>("add_spot", spot, (it) => it.success);
  const session = {
    spot: name,
    tricks: [{ name, landed: 3, attempts: 20 }],
    idempotency_key: unique(),
  };
  const logged = client.call<{ sessionId: string; firstLandings: string[] }>(
    "log_session",
    session,
    (it) => it.firstLandings[0] === name,
  );
  const question = { trick_name: name };
  client.call<{ trick: { rate: number } }>(
    "get_sessions",
    question,
    (it) => it.trick.rate === 0.15,
  );
  const plan = { sport: "skateboarding" };
  client.call<{ plan: Named[] }>("plan_session", plan, (it) => it.plan.length > 0);
  const deletion = { session_id: logged.sessionId, idempotency_key: unique() };
  client.call<Written>("delete_session", deletion, (it) => it.success);
  undo(client, added.changeId);
}

function undo(client: Client, change_id: string): void {
  const input = { change_id, idempotency_key: unique() };
  client.call<{ undone: boolean }>("undo_change", input, (it) => it.undone);
}
