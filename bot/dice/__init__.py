"""The dice language: one tree, which is both rolled and solved for its odds."""
