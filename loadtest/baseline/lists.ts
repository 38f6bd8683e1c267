// A rider's lists, in the app's shapes. Writes have no transaction, receipt or check for twins.

import { type Db, ObjectId } from "mongodb";
import { z } from "zod";

interface List {
  name: string;
  isPublic?: boolean;
  tricks: { _id: ObjectId }[];
}

interface Row {
  list_id: string;
  name: string;
  checked: string;
  sport?: string;
  notes?: string;
  landedAt?: Date;
}

export const readTool = { description: "The rider's trick lists.", inputSchema: z.object({}) };
export const addTool = {
  description: "Add a trick to one of the rider's lists.",
  inputSchema: z.object({
    list_id: z.string().regex(/^[0-9a-f]{24}$/),
    trick_name: z.string().min(1).max(120),
    sport: z.string().optional(),
  }),
};

const ROW_FIELDS = { list_id: 1, name: 1, checked: 1, sport: 1, notes: 1, landedAt: 1 };

export async function readLists(db: Db, rider: string) {
  const owned = await db
    .collection<List>("tricklists")
    .find({ "user.$id": rider }, { projection: { name: 1, isPublic: 1 } })
    .toArray();
  const ids = owned.map((list) => list._id.toHexString());
  const rows = await db
    .collection<Row>("tricks")
    .find({ list_id: { $in: ids } }, { projection: ROW_FIELDS })
    .toArray();
  const lists = owned.map(({ _id, name, isPublic = false }) => {
    const id = _id.toHexString();
    const tricks = rows
      .filter((row) => row.list_id === id)
      .map((row) => ({
        id: row._id.toHexString(),
        name: row.name,
        status: row.checked,
        sport: row.sport,
        notes: row.notes,
        landedAt: row.landedAt?.toISOString(),
      }));
    const completed = tricks.filter((trick) => trick.status === "Complete").length;
    return { id, name, isPublic, totalTricks: tricks.length, completed, tricks };
  });
  return { totalListCount: lists.length, lists };
}

/** Two operations: the push is also the check that the list is the rider's. */
export async function addTrick(db: Db, rider: string, input: z.infer<typeof addTool.inputSchema>) {
  const { list_id, trick_name: name, sport } = input;
  const _id = new ObjectId();
  const list = await db
    .collection<List>("tricklists")
    .findOneAndUpdate(
      { _id: new ObjectId(list_id), "user.$id": rider },
      { $push: { tricks: { _id } } },
      { projection: { name: 1 } },
    );
  if (!list) throw new Error("No such list.");
  const row = { _id, list_id, name, sport, checked: "To Do" };
  await db.collection("tricks").insertOne({ ...row, createdAt: new Date(), createdBy: "kaori" });
  return {
    success: true,
    message: `Added ${name} to "${list.name}".`,
    listId: list_id,
    listName: list.name,
    trickId: _id.toHexString(),
    trickName: name,
    created: true,
  };
}
