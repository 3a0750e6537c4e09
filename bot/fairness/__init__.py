"""The roll log that a whole server shares."""
