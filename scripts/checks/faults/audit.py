"""Compares what clients were told with what the database holds."""

from collections import Counter
from collections.abc import Iterator

from pymongo.database import Database

from checks.calls import Json
from checks.faults.workload import Acknowledgement

Facts = Counter[tuple[str, ...]]


def audit(acknowledged: list[Acknowledgement], database: Database[Json]) -> list[str]:
    """Each finding starts with lost, doubled or orphan."""
    promised, stored = _promised(acknowledged), _stored(database)
    return [
        *(f"lost: {fact} x{count}" for fact, count in (promised - stored).items()),
        *(f"doubled: {fact} x{count}" for fact, count in (stored - promised).items()),
        *_orphans(database),
    ]


def _promised(acknowledged: list[Acknowledgement]) -> Facts:
    facts: Facts = Counter()
    statuses: dict[tuple[str, str], dict[str, str]] = {}
    titles: dict[tuple[str, str], str] = {}
    sessions: dict[tuple[str, str], str] = {}
    for write in acknowledged:
        rider, given = write.rider, write.arguments
        key = (rider, given.get("list_id") or write.reply.get("listId", ""))
        facts["receipt", rider, write.tool] += 1
        match write.tool:
            case "create_tricklist":
                statuses[key] = dict.fromkeys(given["tricks"], "To Do")
                titles[key] = given["title"]
            case "add_trick_to_list":
                statuses.setdefault(key, {})[given["trick_name"]] = "To Do"
            case "update_trick_status":
                statuses[key][given["trick_name"]] = given["status"]
            case "update_tricklist":
                for name in given["remove_tricks"]:
                    del statuses[key][name]
            case "delete_tricklist":
                del statuses[key]
            case "log_session":
                sessions[rider, write.reply["sessionId"]] = given["notes"]
            case "delete_session":
                del sessions[rider, given["session_id"]]
            case "remember_user_info":
                facts["interaction", rider] += 1
                facts["profile", rider] = 1
                if "fact" in given:
                    facts["fact", rider, given["fact"]] += 1
    for (rider, session_id), notes in sessions.items():
        facts.update([("session", rider, session_id, notes), ("landing", rider, session_id)])
    for (rider, list_id), rows in statuses.items():
        facts["list", rider, list_id] += 1
        # However many raced to make "My Tricks", there is to be one.
        facts["title", rider, titles.get((rider, list_id), "My Tricks")] = 1
        facts.update(("row", list_id, name, status) for name, status in rows.items())
    return facts


def _stored(database: Database[Json]) -> Facts:
    facts: Facts = Counter()
    for it in database.tricklists.find():
        facts.update(
            [("list", it["user"].id, str(it["_id"])), ("title", it["user"].id, it["name"])]
        )
    facts.update(("row", it["list_id"], it["name"], it["checked"]) for it in database.tricks.find())
    facts.update(("receipt", it["rider"], it["tool"]) for it in database.mcp_receipts.find())
    for it in database.mcp_sessions.find():
        facts["session", it["rider"], str(it["_id"]), it["notes"]] += 1
    for it in database.mcp_trick_history.find({"sessionId": {"$exists": True}}):
        facts["landing", it["rider"], it["sessionId"]] += 1
    for it in database.companion_profiles.find():
        facts["profile", it["userId"]] += 1
        facts["interaction", it["userId"]] += it["interactionCount"]
        facts.update(("fact", it["userId"], fact) for fact in it["memory"]["knownFacts"])
    return facts


def _orphans(database: Database[Json]) -> Iterator[str]:
    rows = Counter((row["list_id"], row["_id"]) for row in database.tricks.find())
    entries = Counter(
        (str(it["_id"]), entry["_id"])
        for it in database.tricklists.find()
        for entry in it["tricks"]
    )
    yield from (f"orphan: row {row} is not on list {owner}" for owner, row in rows - entries)
    yield from (f"orphan: list {owner} has no row for {row}" for owner, row in entries - rows)
