"""The least that discord.py can do: the load benchmark's yardstick."""

import os

import discord


def main() -> None:
    client = discord.AutoShardedClient(intents=discord.Intents.none())
    tree = discord.app_commands.CommandTree(client)

    @tree.command(description="Answers at once")
    async def ping(interaction: discord.Interaction) -> None:
        await interaction.response.send_message("pong")

    async def sync() -> None:
        await tree.sync()

    client.setup_hook = sync  # type: ignore[method-assign]
    client.run(os.environ["DISCORD_TOKEN"])


if __name__ == "__main__":
    main()
