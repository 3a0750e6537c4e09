"""What has happened, and what the players have been told of it."""
