-- A command's write, until its answer is known to have arrived. It is dropped within minutes either way.
CREATE TABLE receipts (
    id TEXT PRIMARY KEY, -- the request's
    user TEXT NOT NULL,
    fingerprint TEXT NOT NULL, -- a hash of what was asked, and where
    token TEXT NOT NULL, -- with which Discord can be asked whether the answer arrived
    stored_at REAL NOT NULL, -- Unix seconds
    answer TEXT NOT NULL -- JSON: its text and buttons, or null
);

-- So that a restore can forget them again.
CREATE TABLE forgotten_users (
    digest TEXT PRIMARY KEY, -- a hash of their id
    forgotten_at REAL NOT NULL -- Unix seconds
) WITHOUT ROWID;

-- Only the application that was in a server can tell that it has been removed. Null until that is known.
ALTER TABLE installed_servers ADD COLUMN application TEXT;

-- Button lines leave the quota, and get a cap of their own.
INSERT INTO usage_changes SELECT server, -sum(150 + length(CAST(line AS BLOB))) FROM button_lines GROUP BY 1;
DROP TRIGGER button_lines_added;
DROP TRIGGER button_lines_removed;
ALTER TABLE button_lines ADD COLUMN bytes INTEGER NOT NULL DEFAULT 0;
UPDATE button_lines SET bytes = 150 + length(CAST(line AS BLOB));
CREATE INDEX button_lines_by_server ON button_lines (server, offered_at, bytes);
