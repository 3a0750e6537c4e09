"""Bring back what was deleted or replaced, or erase it for good."""
