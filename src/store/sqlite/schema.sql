-- The same documents as in MongoDB, as relaxed Extended JSON.
CREATE TABLE IF NOT EXISTS documents (
  collection TEXT NOT NULL,
  id TEXT NOT NULL,
  owner TEXT,
  -- Milliseconds since 1970, for what is paged or expired by age.
  created INTEGER,
  body TEXT NOT NULL,
  PRIMARY KEY (collection, id)
) STRICT;

CREATE INDEX IF NOT EXISTS documents_by_owner ON documents (collection, owner, created);
CREATE INDEX IF NOT EXISTS receipts_by_age ON documents (created) WHERE collection = 'mcp_receipts';

-- The last change to each catalogue record. Triggers keep it, so an edit by hand is noticed too.
CREATE TABLE IF NOT EXISTS catalog_changes (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  collection TEXT NOT NULL,
  id TEXT NOT NULL,
  UNIQUE (collection, id)
) STRICT;
