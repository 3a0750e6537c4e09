"""Game time and rates, as people type them."""
