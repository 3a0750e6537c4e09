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
