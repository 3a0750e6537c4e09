"""What turns up by chance: rates, waits and the log."""
