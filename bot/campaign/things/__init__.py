"""What a campaign or a world owns: each kind of thing, one store for all, and one way to read it."""
