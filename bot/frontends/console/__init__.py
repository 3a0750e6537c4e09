"""The terminal front end: the same commands, with no token."""
