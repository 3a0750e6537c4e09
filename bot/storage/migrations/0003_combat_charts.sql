CREATE TABLE combat_charts (
    server TEXT NOT NULL,
    name_key TEXT NOT NULL,
    name TEXT NOT NULL,
    maker TEXT NOT NULL,
    maker_name TEXT NOT NULL,
    chart TEXT NOT NULL, -- JSON: its die, columns and grid
    PRIMARY KEY (server, name_key)
);
