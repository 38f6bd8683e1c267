CREATE TABLE IF NOT EXISTS threads (
    name TEXT PRIMARY KEY,
    -- Stands for the thread in traces, where the name would say who the rider is.
    label TEXT NOT NULL DEFAULT (lower(hex(randomblob(16)))),
    summary TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE IF NOT EXISTS turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread TEXT NOT NULL,
    -- Every idempotency key of the turn starts with this.
    key TEXT NOT NULL DEFAULT (lower(hex(randomblob(16)))),
    text TEXT NOT NULL,
    progress TEXT NOT NULL DEFAULT '{}',
    delivered INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX IF NOT EXISTS turns_by_thread ON turns (thread, delivered, id);

-- A channel's own ids for what it has handed over. They outlive a reset or a fold of the thread.
CREATE TABLE IF NOT EXISTS arrivals (
    origin TEXT PRIMARY KEY,
    at INTEGER NOT NULL DEFAULT (unixepoch())
) STRICT;
CREATE INDEX IF NOT EXISTS arrivals_by_age ON arrivals (at);

PRAGMA user_version = 1;
