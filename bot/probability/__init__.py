"""Pure maths, with no knowledge of Discord, storage or wording."""
