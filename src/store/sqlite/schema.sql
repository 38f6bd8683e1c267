-- The same documents as in MongoDB, as relaxed Extended JSON.
CREATE TABLE IF NOT EXISTS documents (
    collection TEXT NOT NULL,
    id TEXT NOT NULL,
    owner TEXT,
    -- The date by which the document is paged and expired, in milliseconds since 1970.
    created INTEGER,
    body TEXT NOT NULL,
    PRIMARY KEY (collection, id)
) STRICT;

CREATE INDEX IF NOT EXISTS documents_by_owner ON documents (collection, owner, created);

-- The last change to each watched document. Triggers keep it, so an edit by hand is noticed too.
CREATE TABLE IF NOT EXISTS catalog_changes (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    collection TEXT NOT NULL,
    id TEXT NOT NULL,
    UNIQUE (collection, id)
) STRICT;
