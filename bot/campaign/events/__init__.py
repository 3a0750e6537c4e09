"""What a GM has put on the clock."""
