"""Random tables as a campaign owns them. Their formats and their rolling are in bot/tables."""
