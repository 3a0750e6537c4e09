"""One module per command family: its options and its wording."""
