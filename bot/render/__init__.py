"""Text tables and charts that know no feature."""
