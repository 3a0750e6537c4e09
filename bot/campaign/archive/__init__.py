"""A whole campaign as a file: writing it, checking it, and bringing it in."""
