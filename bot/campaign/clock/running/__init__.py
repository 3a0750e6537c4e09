"""Game time that passes by itself, and what the bot posts about it."""
