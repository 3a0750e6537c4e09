"""Who asks, and where. Ids are text, because the console's are names."""

from dataclasses import dataclass

DIRECT = "dm:"  # starts the server of a direct message


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    is_manager: bool = False
    is_bot: bool = False


@dataclass(frozen=True)
class Place:
    server: str  # a direct message counts as a server of its own
    channel: str
    parent: str | None = None  # the channel that a thread hangs from
