"""The Discord client and the terminal console, over one set of commands."""
