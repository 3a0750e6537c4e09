"""Worker processes for charts and heavy maths."""
