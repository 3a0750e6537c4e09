-- Servers that the bot has joined. Those that only have it as a user's app are never listed.
CREATE TABLE installed_servers (
    server TEXT PRIMARY KEY,
    removed_at INTEGER -- Unix seconds; null while the bot is there
) WITHOUT ROWID;
