"""One message from which a GM runs an evening."""
