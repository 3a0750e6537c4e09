"""Random tables: their formats, rolling and storage. A campaign owns them."""
