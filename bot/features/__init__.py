"""Command families that keep state: their rules and their SQL."""
