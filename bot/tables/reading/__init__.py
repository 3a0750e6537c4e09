"""A table as people paste or save it."""
