"""Rolls and tallies, as people type or save them."""
