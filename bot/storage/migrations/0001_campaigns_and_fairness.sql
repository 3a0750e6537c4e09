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
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    server TEXT NOT NULL,
    name_key TEXT NOT NULL, -- the name with case and spacing folded
    name TEXT NOT NULL,
    sides INTEGER NOT NULL,
    owner TEXT NOT NULL,
    counts TEXT NOT NULL, -- JSON list by face: the sum of the die's batches
    UNIQUE (server, name_key)
);

CREATE TABLE fairness_batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    die_id INTEGER NOT NULL REFERENCES fairness_dice ON DELETE CASCADE,
    user TEXT NOT NULL,
    user_name TEXT NOT NULL,
    logged_at INTEGER NOT NULL, -- Unix seconds
    rolls BLOB NOT NULL -- one byte a roll, in the order given
);
CREATE INDEX fairness_batches_by_die ON fairness_batches (die_id);

-- Command lines too long for a button's own 100 characters.
CREATE TABLE button_lines (
    server TEXT NOT NULL,
    key TEXT NOT NULL,
    line TEXT NOT NULL,
    offered_at INTEGER NOT NULL, -- Unix seconds
    PRIMARY KEY (server, key)
);
CREATE INDEX button_lines_by_age ON button_lines (offered_at);
