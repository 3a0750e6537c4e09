-- A campaign or die that is deleted, or still being imported, is hidden under a key that starts with a newline.
ALTER TABLE campaigns ADD COLUMN purge_at INTEGER; -- Unix seconds; null unless it is hidden
ALTER TABLE fairness_dice ADD COLUMN purge_at INTEGER;
CREATE INDEX campaigns_to_purge ON campaigns (purge_at) WHERE purge_at IS NOT NULL;
CREATE INDEX fairness_dice_to_purge ON fairness_dice (purge_at) WHERE purge_at IS NOT NULL;

-- Rises with each change of its zones or tables.
ALTER TABLE campaigns ADD COLUMN edits INTEGER NOT NULL DEFAULT 0;

CREATE TABLE deleted_things (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused: buttons name it
    server TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    content TEXT NOT NULL, -- JSON; for a campaign, its channel; for a die, empty
    purge_at INTEGER NOT NULL, -- Unix seconds
    campaign_id INTEGER REFERENCES campaigns ON DELETE CASCADE, -- itself, or the one that it was in
    die_id INTEGER REFERENCES fairness_dice ON DELETE CASCADE, -- likewise
    user TEXT -- a chart's maker, or who logged a batch
);
CREATE INDEX deleted_things_by_server ON deleted_things (server);
CREATE INDEX deleted_things_by_age ON deleted_things (purge_at);
CREATE INDEX deleted_things_by_campaign ON deleted_things (campaign_id);
CREATE INDEX deleted_things_by_die ON deleted_things (die_id);
CREATE INDEX deleted_things_by_user ON deleted_things (user);

-- To find what one person has, in all servers.
CREATE INDEX campaign_gms_by_user ON campaign_gms (user);
CREATE INDEX fairness_dice_by_owner ON fairness_dice (owner);
CREATE INDEX fairness_contributors_by_user ON fairness_contributors (user);
CREATE INDEX combat_charts_by_maker ON combat_charts (maker);
CREATE INDEX pool_rolls_by_roller ON pool_rolls (user);
CREATE INDEX installed_servers_by_removal ON installed_servers (removed_at) WHERE removed_at IS NOT NULL;

-- About how many bytes each server stores. A row that is rewritten in place counts at a fixed, generous size.
-- A cascade cannot find its server, so a campaign or die is emptied before it is deleted.
CREATE TABLE server_usage (
    server TEXT PRIMARY KEY,
    bytes INTEGER NOT NULL
) WITHOUT ROWID;

CREATE VIEW usage_changes (server, bytes) AS SELECT NULL, NULL;
CREATE TRIGGER change_usage INSTEAD OF INSERT ON usage_changes WHEN NEW.server IS NOT NULL BEGIN
    INSERT INTO server_usage SELECT NEW.server, 0 WHERE NEW.server NOT IN (SELECT server FROM server_usage);
    UPDATE server_usage SET bytes = bytes + NEW.bytes WHERE server = NEW.server;
    DELETE FROM server_usage WHERE server = NEW.server AND bytes <= 0;
END;

CREATE TRIGGER campaigns_added AFTER INSERT ON campaigns BEGIN
    INSERT INTO usage_changes SELECT NEW.server, 20000;
END;
CREATE TRIGGER campaigns_removed AFTER DELETE ON campaigns BEGIN
    INSERT INTO usage_changes SELECT OLD.server, -20000;
END;
INSERT INTO usage_changes SELECT r.server, sum(20000) FROM campaigns r GROUP BY 1;

CREATE TRIGGER campaign_zones_added AFTER INSERT ON campaign_zones BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = NEW.campaign_id), 500;
    UPDATE campaigns SET edits = edits + 1 WHERE id = NEW.campaign_id;
END;
CREATE TRIGGER campaign_zones_removed AFTER DELETE ON campaign_zones BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = OLD.campaign_id), -500;
    UPDATE campaigns SET edits = edits + 1 WHERE id = OLD.campaign_id;
END;
INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = r.campaign_id), sum(500) FROM campaign_zones r GROUP BY 1;

CREATE TRIGGER campaign_history_added AFTER INSERT ON campaign_history BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = NEW.campaign_id), 600;
END;
CREATE TRIGGER campaign_history_removed AFTER DELETE ON campaign_history BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = OLD.campaign_id), -600;
END;
INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = r.campaign_id), sum(600) FROM campaign_history r GROUP BY 1;

CREATE TRIGGER campaign_tables_added AFTER INSERT ON campaign_tables BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = NEW.campaign_id), 300 + length(CAST(NEW.content AS BLOB));
    UPDATE campaigns SET edits = edits + 1 WHERE id = NEW.campaign_id;
END;
CREATE TRIGGER campaign_tables_removed AFTER DELETE ON campaign_tables BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = OLD.campaign_id), -(300 + length(CAST(OLD.content AS BLOB)));
    UPDATE campaigns SET edits = edits + 1 WHERE id = OLD.campaign_id;
END;
INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = r.campaign_id), sum(300 + length(CAST(r.content AS BLOB))) FROM campaign_tables r GROUP BY 1;

CREATE TRIGGER campaign_encounters_added AFTER INSERT ON campaign_encounters BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = NEW.campaign_id), 50 + length(CAST(NEW.zone || NEW.text AS BLOB));
END;
CREATE TRIGGER campaign_encounters_removed AFTER DELETE ON campaign_encounters BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = OLD.campaign_id), -(50 + length(CAST(OLD.zone || OLD.text AS BLOB)));
END;
INSERT INTO usage_changes SELECT (SELECT server FROM campaigns WHERE id = r.campaign_id), sum(50 + length(CAST(r.zone || r.text AS BLOB))) FROM campaign_encounters r GROUP BY 1;

CREATE TRIGGER fairness_dice_added AFTER INSERT ON fairness_dice BEGIN
    INSERT INTO usage_changes SELECT NEW.server, 8000;
END;
CREATE TRIGGER fairness_dice_removed AFTER DELETE ON fairness_dice BEGIN
    INSERT INTO usage_changes SELECT OLD.server, -8000;
END;
INSERT INTO usage_changes SELECT r.server, sum(8000) FROM fairness_dice r GROUP BY 1;

CREATE TRIGGER fairness_batches_added AFTER INSERT ON fairness_batches BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM fairness_dice WHERE id = NEW.die_id), 150 + length(NEW.counts) + coalesce(length(NEW.rolls), 0);
END;
CREATE TRIGGER fairness_batches_removed AFTER DELETE ON fairness_batches BEGIN
    INSERT INTO usage_changes SELECT (SELECT server FROM fairness_dice WHERE id = OLD.die_id), -(150 + length(OLD.counts) + coalesce(length(OLD.rolls), 0));
END;
INSERT INTO usage_changes SELECT (SELECT server FROM fairness_dice WHERE id = r.die_id), sum(150 + length(r.counts) + coalesce(length(r.rolls), 0)) FROM fairness_batches r GROUP BY 1;

CREATE TRIGGER combat_charts_added AFTER INSERT ON combat_charts BEGIN
    INSERT INTO usage_changes SELECT NEW.server, 300 + length(NEW.chart);
END;
CREATE TRIGGER combat_charts_removed AFTER DELETE ON combat_charts BEGIN
    INSERT INTO usage_changes SELECT OLD.server, -(300 + length(OLD.chart));
END;
INSERT INTO usage_changes SELECT r.server, sum(300 + length(r.chart)) FROM combat_charts r GROUP BY 1;

CREATE TRIGGER button_lines_added AFTER INSERT ON button_lines BEGIN
    INSERT INTO usage_changes SELECT NEW.server, 150 + length(CAST(NEW.line AS BLOB));
END;
CREATE TRIGGER button_lines_removed AFTER DELETE ON button_lines BEGIN
    INSERT INTO usage_changes SELECT OLD.server, -(150 + length(CAST(OLD.line AS BLOB)));
END;
INSERT INTO usage_changes SELECT r.server, sum(150 + length(CAST(r.line AS BLOB))) FROM button_lines r GROUP BY 1;

CREATE TRIGGER deleted_things_added AFTER INSERT ON deleted_things BEGIN
    INSERT INTO usage_changes SELECT NEW.server, 300 + length(CAST(NEW.content AS BLOB));
END;
CREATE TRIGGER deleted_things_removed AFTER DELETE ON deleted_things BEGIN
    INSERT INTO usage_changes SELECT OLD.server, -(300 + length(CAST(OLD.content AS BLOB)));
END;
