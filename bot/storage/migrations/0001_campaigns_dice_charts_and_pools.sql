CREATE TABLE handled_requests (
    id TEXT PRIMARY KEY,
    handled_at INTEGER NOT NULL -- Unix seconds
) WITHOUT ROWID;
CREATE INDEX handled_requests_by_age ON handled_requests (handled_at);

CREATE TABLE campaigns (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused: buttons name it
    server TEXT NOT NULL,
    channel TEXT NOT NULL,
    revision INTEGER NOT NULL, -- rises with each change, so that old buttons go stale
    state TEXT NOT NULL, -- JSON: the clock, the rate and the pending draw
    UNIQUE (server, channel)
);

CREATE TABLE campaign_gms (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    user TEXT NOT NULL,
    user_name TEXT NOT NULL,
    PRIMARY KEY (campaign_id, user)
);

CREATE TABLE fairness_dice (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused: buttons name it
    server TEXT NOT NULL,
    name_key TEXT NOT NULL, -- the name with case and spacing folded
    name TEXT NOT NULL,
    is_fudge INTEGER NOT NULL,
    owner TEXT NOT NULL,
    batches_begun INTEGER NOT NULL DEFAULT 0,
    -- These two, and fairness_contributors, follow from the batches, and spare a report from reading them.
    counts TEXT NOT NULL, -- JSON list by face
    trail TEXT NOT NULL DEFAULT '[]', -- JSON list of [rolls so far, log of the evidence]
    UNIQUE (server, name_key)
);

CREATE TABLE fairness_batches (
    die_id INTEGER NOT NULL REFERENCES fairness_dice ON DELETE CASCADE,
    number INTEGER NOT NULL, -- from 1, never reused
    user TEXT NOT NULL,
    logged_at INTEGER NOT NULL, -- Unix seconds
    size INTEGER NOT NULL,
    counts TEXT NOT NULL, -- JSON list by face
    rolls BLOB, -- one byte a roll, in the order given; null for a tally
    PRIMARY KEY (die_id, number)
);
CREATE INDEX fairness_batches_by_size ON fairness_batches (die_id, size);
CREATE INDEX fairness_batches_by_user ON fairness_batches (user, die_id, number);

CREATE TABLE fairness_contributors (
    die_id INTEGER NOT NULL REFERENCES fairness_dice ON DELETE CASCADE,
    user TEXT NOT NULL,
    user_name TEXT NOT NULL,
    counts TEXT NOT NULL, -- JSON list by face
    PRIMARY KEY (die_id, user)
);

-- Command lines too long for a button's own 100 characters.
CREATE TABLE button_lines (
    server TEXT NOT NULL,
    key TEXT NOT NULL,
    line TEXT NOT NULL,
    offered_at INTEGER NOT NULL, -- Unix seconds
    PRIMARY KEY (server, key)
);
CREATE INDEX button_lines_by_age ON button_lines (offered_at);

CREATE TABLE campaign_zones (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    name_key TEXT NOT NULL,
    zone TEXT NOT NULL, -- JSON: its name, rates and table
    PRIMARY KEY (campaign_id, name_key)
);

CREATE TABLE campaign_tables (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    name_key TEXT NOT NULL,
    name TEXT NOT NULL,
    content TEXT NOT NULL, -- JSON: its name, die and rows
    PRIMARY KEY (campaign_id, name_key)
);

CREATE TABLE campaign_encounters (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    number INTEGER NOT NULL, -- from 1, in the order met
    minute INTEGER NOT NULL,
    zone TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (campaign_id, number)
);

CREATE TABLE campaign_history (
    id INTEGER PRIMARY KEY,
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    action TEXT NOT NULL,
    state TEXT NOT NULL -- campaigns.state before the action
);
CREATE INDEX campaign_history_by_campaign ON campaign_history (campaign_id);

CREATE TABLE combat_charts (
    server TEXT NOT NULL,
    name_key TEXT NOT NULL,
    name TEXT NOT NULL,
    maker TEXT NOT NULL,
    maker_name TEXT NOT NULL,
    chart TEXT NOT NULL, -- JSON: its die, columns and grid
    PRIMARY KEY (server, name_key)
);

CREATE TABLE pool_systems (
    server TEXT NOT NULL,
    channel TEXT NOT NULL,
    system TEXT NOT NULL,
    PRIMARY KEY (server, channel)
);

-- V5 rolls on which Willpower can still be spent.
CREATE TABLE pool_rolls (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused: buttons name it
    server TEXT NOT NULL,
    channel TEXT NOT NULL,
    user TEXT NOT NULL,
    rolled_at INTEGER NOT NULL, -- Unix seconds
    roll TEXT -- JSON: its options and faces; null if it has no reroll left
);
CREATE INDEX pool_rolls_by_age ON pool_rolls (rolled_at);
CREATE INDEX pool_rolls_by_user ON pool_rolls (server, channel, user);
