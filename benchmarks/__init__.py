"""Speed, as ratios from one run. docs/limits.md holds the current figures."""
