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
