"""What is stored about a person or a server, and when it goes."""
