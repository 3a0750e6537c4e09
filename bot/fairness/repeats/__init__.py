"""Telling the rolls that a log already holds from new ones."""
