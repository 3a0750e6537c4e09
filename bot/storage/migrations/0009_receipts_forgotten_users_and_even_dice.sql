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

-- d66, d88 and d666 are digit dice. A chart that was built for that many even faces keeps them.
UPDATE combat_charts SET chart = json_set(chart, '$.die', 'd{1..' || substr(json_extract(chart, '$.die'), 2) || '}')
WHERE json_extract(chart, '$.die') IN ('d66', 'd88', 'd666');
UPDATE deleted_things SET content = json_set(content, '$.chart.die', 'd{1..' || substr(json_extract(content, '$.chart.die'), 2) || '}')
WHERE CASE kind WHEN 'chart' THEN json_extract(content, '$.chart.die') IN ('d66', 'd88', 'd666') END;

-- A zone called dungeon was underground unless it said otherwise. Now it says so.
UPDATE campaign_zones SET zone = json_set(zone, '$.underground', json('true'))
WHERE name_key = 'dungeon' AND json_extract(zone, '$.underground') IS NULL;
UPDATE deleted_things SET content = json_set(content, '$.underground', json('true'))
WHERE CASE kind WHEN 'zone' THEN lower(name) = 'dungeon' AND json_extract(content, '$.underground') IS NULL END;
UPDATE campaigns SET state = json_set(state, '$.zone.underground', json('true'))
WHERE lower(json_extract(state, '$.zone.name')) = 'dungeon' AND json_extract(state, '$.zone.underground') IS NULL;
UPDATE campaign_history SET state = json_set(state, '$.zone.underground', json('true'))
WHERE lower(json_extract(state, '$.zone.name')) = 'dungeon' AND json_extract(state, '$.zone.underground') IS NULL;
