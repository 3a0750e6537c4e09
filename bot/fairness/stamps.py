"""What ties a button to the die, and the state of its log, that it was offered for."""

from typing import NamedTuple, Self

from bot.context import Visit
from bot.fairness import die_store
from bot.fairness.die_store import LoggedDie
from bot.fairness.reading.expected import read_expected
from bot.reply import Refusal


class Stamp(NamedTuple):
    die_id: int  # a later die may have the same name
    goal: int = 0  # of rolls, on a pad
    batches: int = 0  # how many had been begun, where a later one can make the button stale
    own_batch: int = 0  # the one that its reply logged

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(*map(int, (text or "0").split(".")))

    def __str__(self) -> str:
        return ".".join(map(str, self))


def check_stamp(visit: Visit, name: str) -> None:
    if visit.stamp:
        found = die_store.find(visit, name)
        if not found or found.id != Stamp.of(visit.stamp).die_id:
            raise Refusal("The die that this button was for has been deleted.", "/fairness list")


def existing_or_new(
    visit: Visit, name: str, sides: int | None, expected: str | None, has_signs: bool
) -> LoggedDie:
    """The die that a command or a button logs for."""
    check_stamp(visit, name)
    stated = read_expected(expected) if expected else None
    return die_store.existing_or_new(visit, name, sides, stated, has_signs=has_signs)
