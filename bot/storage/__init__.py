"""The SQLite database: serial writes, readers of their own, numbered migrations."""
