"""Who a reply is for. Everything that a campaign stores is read through a Viewer, which leaves out the rest."""

from dataclasses import fields, is_dataclass, replace
from typing import Any, NamedTuple

from bot.markdown import without_secrets


class Viewer(NamedTuple):
    is_gm: bool = False  # of the party
    world: int = 0  # the id of a world that they run

    def knows(self, world: int = 0) -> bool:
        """Whether they may read the secrets of that world, or with none, the party's."""
        return self.world == world if world else self.is_gm


PLAYERS = Viewer()
PARTY_GMS = Viewer(is_gm=True)


def unmarked(value: Any) -> Any:
    """A record without the text between `||` marks, wherever in it that is."""
    match value:
        case str():
            return without_secrets(value)
        case dict():
            return {unmarked(key): unmarked(item) for key, item in value.items()}
        case tuple() | list():
            return getattr(value, "_make", type(value))(map(unmarked, value))
        case _ if is_dataclass(value) and not isinstance(value, type):
            return replace(
                value, **{field.name: unmarked(getattr(value, field.name)) for field in fields(value)}
            )
    return value
