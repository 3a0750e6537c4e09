"""A channel's campaign: its clock, its hidden encounters, and who may see them."""
