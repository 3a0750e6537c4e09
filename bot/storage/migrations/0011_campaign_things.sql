-- One table holds all that a campaign or a world owns: zones, tables, events, supplies and its calendar.
CREATE TABLE campaign_things (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    kind TEXT NOT NULL,
    key TEXT NOT NULL, -- its name's key; for an event, its id
    name TEXT NOT NULL,
    record TEXT NOT NULL, -- JSON
    PRIMARY KEY (campaign_id, kind, key)
);

-- What an undo step changed.
CREATE TABLE campaign_changes (
    step_id INTEGER NOT NULL REFERENCES campaign_history ON DELETE CASCADE,
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE, -- whose step it is
    is_worlds INTEGER NOT NULL, -- whether the thing is its world's
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    after INTEGER, -- a checksum of the record that the step left; null if that is not known
    before TEXT -- JSON; null if there was none
);
CREATE INDEX campaign_changes_by_step ON campaign_changes (step_id);
CREATE INDEX campaign_changes_by_thing ON campaign_changes (campaign_id, kind, key);

CREATE TRIGGER campaign_things_added AFTER INSERT ON campaign_things BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = NEW.campaign_id), 150 + length(CAST(NEW.record AS BLOB));
END;
CREATE TRIGGER campaign_things_removed AFTER DELETE ON campaign_things BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = OLD.campaign_id), -(150 + length(CAST(OLD.record AS BLOB)));
END;
-- A step's own size is generous enough for a change that has no record.
CREATE TRIGGER campaign_changes_added AFTER INSERT ON campaign_changes WHEN NEW.before IS NOT NULL BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = NEW.campaign_id), length(CAST(NEW.before AS BLOB));
END;
CREATE TRIGGER campaign_changes_removed AFTER DELETE ON campaign_changes WHEN OLD.before IS NOT NULL BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = OLD.campaign_id), -length(CAST(OLD.before AS BLOB));
END;

INSERT INTO campaign_things SELECT campaign_id, 'zone', name_key, json_extract(zone, '$.name'), zone FROM campaign_zones;
INSERT INTO campaign_things SELECT campaign_id, 'table', name_key, name, content FROM campaign_tables;
INSERT INTO campaign_things
SELECT c.id, 'event', c.id || '-' || e.key, json_extract(e.value, '$.name'), json_set(e.value, '$.id', c.id || '-' || e.key)
FROM campaigns c, json_each(c.fixtures, '$.events') e;
INSERT INTO campaign_things
SELECT c.id, 'supply', s.key, json_extract(s.value, '$.name'), s.value FROM campaigns c, json_each(c.fixtures, '$.supplies') s;
INSERT INTO campaign_things
SELECT id, 'calendar', 'calendar', 'calendar', json_extract(fixtures, '$.almanac') FROM campaigns
WHERE json_extract(fixtures, '$.almanac') IS NOT NULL;

INSERT INTO campaign_changes
SELECT h.id, h.campaign_id, 0, 'event', h.campaign_id || '-' || e.key, NULL, json_set(e.value, '$.id', h.campaign_id || '-' || e.key)
FROM campaign_history h, json_each(h.reversal, '$.events') e;
INSERT INTO campaign_changes
SELECT h.id, h.campaign_id, 0, 'supply', s.key, NULL, s.value FROM campaign_history h, json_each(h.reversal, '$.supplies') s;
INSERT INTO campaign_changes
SELECT id, campaign_id, 0, 'calendar', 'calendar', NULL, json_extract(reversal, '$.almanac') FROM campaign_history
WHERE json_extract(reversal, '$.changes_almanac');

-- The old places are emptied while their triggers can still take them off the quota.
DELETE FROM campaign_zones;
DELETE FROM campaign_tables;
DROP TABLE campaign_zones;
DROP TABLE campaign_tables;
INSERT INTO usage_changes SELECT server, sum(2 - length(CAST(fixtures AS BLOB))) FROM campaigns GROUP BY 1;
INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = r.campaign_id), -sum(max(0, length(CAST(r.state || r.reversal AS BLOB)) - 600)) FROM campaign_history r GROUP BY 1;
DROP TRIGGER campaign_long_step_added;
DROP TRIGGER campaign_long_step_removed;
ALTER TABLE campaign_history DROP COLUMN reversal;

-- In a state, `calendar` was the hours of dawn and dusk.
UPDATE campaign_history SET state = json_remove(
    json_set(state, '$.hours', json(coalesce(json_extract(state, '$.calendar'), '{}'))), '$.calendar', '$.fixtures', '$.world'
);
CREATE TRIGGER campaign_long_step_added AFTER INSERT ON campaign_history WHEN length(CAST(NEW.state AS BLOB)) > 600 BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = NEW.campaign_id), length(CAST(NEW.state AS BLOB)) - 600;
END;
CREATE TRIGGER campaign_long_step_removed AFTER DELETE ON campaign_history WHEN length(CAST(OLD.state AS BLOB)) > 600 BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = OLD.campaign_id), 600 - length(CAST(OLD.state AS BLOB));
END;
INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = r.campaign_id), sum(max(0, length(CAST(r.state AS BLOB)) - 600)) FROM campaign_history r GROUP BY 1;

-- The world whose secrets the row holds, or else 0.
ALTER TABLE campaign_history ADD COLUMN world_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE campaign_journal ADD COLUMN world_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE campaign_encounters ADD COLUMN world_id INTEGER NOT NULL DEFAULT 0;
-- JSON: for each of its texts that holds a secret of that world, what the party's GMs read.
ALTER TABLE campaign_encounters ADD COLUMN for_party TEXT NOT NULL DEFAULT '{}';
CREATE TRIGGER campaign_party_texts_added AFTER INSERT ON campaign_encounters WHEN NEW.for_party != '{}' BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = NEW.campaign_id), length(CAST(NEW.for_party AS BLOB));
END;
CREATE TRIGGER campaign_party_texts_removed AFTER DELETE ON campaign_encounters WHEN OLD.for_party != '{}' BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = OLD.campaign_id), -length(CAST(OLD.for_party AS BLOB));
END;

-- The table is made again so that a world needs no channel, and a deleted campaign can keep its own.
CREATE TABLE old_campaigns AS SELECT * FROM campaigns;
UPDATE sqlite_sequence SET name = 'last campaign' WHERE name = 'campaigns';
DROP TABLE campaigns;
CREATE TABLE campaigns (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused: buttons name it
    server TEXT NOT NULL,
    channel TEXT, -- null for a world, which is stored as a campaign that nobody plays
    name TEXT NOT NULL DEFAULT '', -- a world's, or a party's within its world
    world_id INTEGER REFERENCES campaigns ON DELETE SET NULL,
    revision INTEGER NOT NULL DEFAULT 0, -- rises with each change of its state or GMs, so that old buttons go stale
    edits INTEGER NOT NULL DEFAULT 0, -- rises with each change of its things
    purge_at INTEGER, -- Unix seconds; null unless it is deleted, or still being imported
    shown_minute INTEGER NOT NULL DEFAULT 0, -- the time that its players were last shown
    shown_before INTEGER NOT NULL DEFAULT 0, -- and the one before that
    state TEXT NOT NULL -- JSON: the clock, the rate and the pending draw
);
UPDATE sqlite_sequence SET name = 'campaigns' WHERE name = 'last campaign';
INSERT INTO campaigns SELECT
    id,
    server,
    CASE WHEN NOT is_world THEN coalesce((SELECT content FROM deleted_things WHERE kind = 'campaign' AND campaign_id = c.id), channel) END,
    name,
    world_id,
    revision,
    edits,
    purge_at,
    json_extract(state, '$.now'),
    json_extract(coalesce((SELECT state FROM campaign_history WHERE campaign_id = c.id ORDER BY id DESC LIMIT 1), state), '$.now'),
    json_remove(
        json_set(
            state,
            '$.hours', json(coalesce(json_extract(state, '$.calendar'), '{}')),
            '$.weather_seed', coalesce(json_extract(fixtures, '$.weather_seed'), '')
        ),
        '$.calendar', '$.fixtures', '$.world'
    )
FROM old_campaigns c;
DROP TABLE old_campaigns;

CREATE UNIQUE INDEX campaigns_by_channel ON campaigns (server, channel) WHERE purge_at IS NULL;
CREATE INDEX campaigns_by_server ON campaigns (server);
CREATE INDEX campaigns_to_purge ON campaigns (purge_at) WHERE purge_at IS NOT NULL;
CREATE INDEX campaigns_by_world ON campaigns (world_id) WHERE world_id IS NOT NULL;
CREATE TRIGGER campaigns_added AFTER INSERT ON campaigns BEGIN
    INSERT INTO usage_changes SELECT NEW.server, 20000;
END;
CREATE TRIGGER campaigns_removed AFTER DELETE ON campaigns BEGIN
    INSERT INTO usage_changes SELECT OLD.server, -20000;
END;
-- Any change of a campaign, or of its world, may change what comes next.
CREATE TRIGGER campaign_clocks_replanned AFTER UPDATE OF revision, edits ON campaigns BEGIN
    UPDATE campaign_clocks SET due_at = 0 WHERE campaign_id = NEW.id;
    UPDATE campaign_clocks SET due_at = 0 WHERE campaign_id IN (SELECT id FROM campaigns WHERE world_id = NEW.id);
END;

-- What /undelete no longer keeps, no undo step keeps, so that erasing a thing frees all of its room.
CREATE TRIGGER deleted_things_leave_the_history AFTER DELETE ON deleted_things WHEN OLD.campaign_id IS NOT NULL BEGIN
    DELETE FROM campaign_history WHERE id IN (
        SELECT step_id FROM campaign_changes WHERE kind = OLD.kind AND before = OLD.content
        AND campaign_id IN (SELECT id FROM campaigns WHERE id = OLD.campaign_id OR world_id = OLD.campaign_id)
    );
END;
