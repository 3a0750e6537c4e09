"""Stand between the gateway and discord.py's parsers, where any error would end the connection for good."""

import logging
from collections.abc import Callable, MutableMapping
from functools import partial
from typing import Any

import discord

from bot.frontends.discord_app.membership import Parser

log = logging.getLogger(__name__)

_THREADS = (10, 11, 12)
# discord.py demands these of a channel, though Discord promises only part of one, and Sojourn reads none.
_UNREAD = {"name": "", "position": 0, "owner_id": "0", "message_count": 0, "member_count": 0}
_UNARCHIVED = {
    "archived": False,
    "auto_archive_duration": 60,
    "archive_timestamp": "2015-01-01T00:00:00+00:00",
}


def guard(parsers: MutableMapping[str, Parser], has_room: Callable[[], bool]) -> None:
    """Log the parsers' errors, and drop an interaction that has no room, so that a flood cannot fill the memory."""
    theirs = parsers["INTERACTION_CREATE"]

    def interaction(data: Any) -> None:
        if has_room():
            theirs({**data, "channel": _plain_channel(data)})

    parsers["INTERACTION_CREATE"] = interaction
    parsers.update({name: partial(_logging_faults, name, parser) for name, parser in parsers.items()})


def _plain_channel(interaction: Any) -> dict[str, Any]:
    """Reduce a channel to its id and a thread's parent, as a kind of which discord.py asks nothing more."""
    given = interaction.get("channel") or {}
    channel = {**_UNREAD, "id": given.get("id") or interaction["channel_id"]}
    if not interaction.get("guild_id"):
        return {**channel, "type": discord.ChannelType.private.value}
    if given.get("type") in _THREADS and given.get("parent_id"):
        return {
            **channel,
            "type": given["type"],
            "parent_id": given["parent_id"],
            "thread_metadata": _UNARCHIVED,
        }
    return {**channel, "type": discord.ChannelType.text.value}


def _logging_faults(name: str, parser: Parser, data: Any) -> None:
    try:
        parser(data)
    except Exception:
        log.exception("Could not read the event %s", name)
