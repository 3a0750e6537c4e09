"""One module per command family: its options, who may ask, and one call into its feature."""
