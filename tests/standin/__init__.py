"""A loopback stand-in for Discord, which drives a real `sojourn serve` process."""
