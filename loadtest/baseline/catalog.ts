// Knowledge from memory; spots and tricks by case-insensitive regex.

import type { Collection, Db, Document, Filter, ObjectId, WithId } from "mongodb";
import { z } from "zod";

export interface Knowledge {
  sport: string;
  topic: string;
  title: string;
  text: string;
  url?: string;
}

interface Spot {
  name: string;
  approvalStatus: string;
  latitude: number;
  longitude: number;
}

interface Trick {
  name: string;
  progression: { prerequisites: { trickId: ObjectId }[] };
}

const paging = {
  limit: z.number().int().min(1).max(50).default(5),
  cursor: z.coerce.number().int().min(0).default(0),
};
type Paging = z.infer<z.ZodObject<typeof paging>>;

// Schemas are built once, and not with each request's server.
export const knowledgeTool = {
  description: "Look up background on a sport.",
  inputSchema: z.object({ sport: z.string(), topic: z.string().default("all"), ...paging }),
};
export const spotsTool = {
  description: "Find places to ride.",
  inputSchema: z.object({ query: z.string(), ...paging }),
};
export const tricksTool = {
  description: "Search the encyclopedia of tricks.",
  inputSchema: z.object({ search: z.string(), ...paging }),
};

const project = (fields: string) => Object.fromEntries(fields.split(" ").map((it) => [it, 1]));
const SPOT_FIELDS = project(
  "name city state country category sportTypes rating description latitude longitude",
);
const TRICK_FIELDS = project(
  "name category difficulty aliases description steps tutorials progression.prerequisites",
);
const LINK_FIELDS = project("name progression.prerequisites.trickId");

// The spots' index lets MongoDB test the regex on its keys, and stop at the fifth match.
export async function createIndexes(db: Db): Promise<void> {
  await db.collection("spots").createIndex({ approvalStatus: 1, rating: -1, name: 1 });
  await db.collection("trickipedia").createIndex({ "progression.prerequisites.trickId": 1 });
}

function page<T>(results: T[], total: number, { cursor }: Paging) {
  const end = cursor + results.length;
  return { results, total, nextCursor: end < total ? String(end) : null };
}

function containing(text: string): RegExp {
  return new RegExp(text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"), "i");
}

function anyOf(fields: string[], text: string) {
  const pattern = containing(text);
  return { $or: fields.map((field) => ({ [field]: pattern })) };
}

/** Counts only when the page is full. */
async function find<T extends Document>(
  collection: Collection<T>,
  filter: Document,
  projection: Document,
  { limit, cursor }: Paging,
): Promise<[WithId<T>[], number]> {
  const options = { projection, skip: cursor, limit };
  const found = await collection.find(filter as Filter<T>, options).toArray();
  if (found.length < limit) return [found, cursor + found.length];
  return [found, await collection.countDocuments(filter as Filter<T>)];
}

export function lookUpKnowledge(
  all: Knowledge[],
  input: z.infer<typeof knowledgeTool.inputSchema>,
) {
  const { sport, topic, cursor, limit } = input;
  const found = all.filter((it) => it.sport === sport && (topic === "all" || it.topic === topic));
  return page(found.slice(cursor, cursor + limit), found.length, input);
}

/** As the TrickBook server searches: by the name alone, best rated first, and with no count. */
export async function searchSpots(db: Db, input: z.infer<typeof spotsTool.inputSchema>) {
  const { query, limit, cursor } = input;
  const filter = { approvalStatus: "approved", name: containing(query) };
  const spots = await db
    .collection<Spot>("spots")
    .find(filter, { projection: SPOT_FIELDS, sort: { rating: -1 }, skip: cursor, limit })
    .toArray();
  const results = spots.map(({ _id, ...spot }) => ({
    id: _id.toHexString(),
    ...spot,
    mapUrl: `https://www.google.com/maps/search/?api=1&query=${spot.latitude},${spot.longitude}`,
  }));
  return { results, nextCursor: results.length === limit ? String(cursor + limit) : null };
}

export async function searchTricks(db: Db, input: z.infer<typeof tricksTool.inputSchema>) {
  const collection = db.collection<Trick>("trickipedia");
  const filter = anyOf(["name", "aliases", "description"], input.search);
  const [tricks, total] = await find(collection, filter, TRICK_FIELDS, input);

  const needs = (trick: Trick) => trick.progression.prerequisites.map((edge) => edge.trickId);
  const before = { _id: { $in: tricks.flatMap(needs) } };
  const after = { "progression.prerequisites.trickId": { $in: tricks.map((it) => it._id) } };
  const linked = await collection
    .find({ $or: [before, after] }, { projection: LINK_FIELDS })
    .toArray();
  const leadsTo = (from: WithId<Trick>, to: Trick) => needs(to).some((id) => id.equals(from._id));
  const link = (trick: WithId<Trick>) => ({ id: trick._id.toHexString(), name: trick.name });

  const results = tricks.map((trick) => ({
    ...trick,
    id: trick._id.toHexString(),
    _id: undefined,
    progression: undefined,
    prerequisites: linked.filter((other) => leadsTo(other, trick)).map(link),
    nextSteps: linked
      .filter((other) => leadsTo(trick, other))
      .slice(0, 5)
      .map(link),
  }));
  return page(results, total, input);
}
