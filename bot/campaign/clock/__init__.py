"""A campaign's time: how it passes, and how a step is taken back."""
