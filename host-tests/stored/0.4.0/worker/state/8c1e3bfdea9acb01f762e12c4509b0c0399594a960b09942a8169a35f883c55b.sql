CREATE TABLE entries (
    name TEXT PRIMARY KEY, expires_ms INTEGER, revision TEXT NOT NULL, value BLOB NOT NULL);
