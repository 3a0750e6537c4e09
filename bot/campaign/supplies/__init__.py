"""What the party carries, and time uses up."""
