"""The SQLite database: one connection, one locked transaction, numbered migrations."""
