"""A near miss is mended only where it can mean nothing else."""

import pytest

from bot.reading.names import closest, near_miss
from bot.reply import Mend


@pytest.mark.parametrize(
    ("typed", "names", "meant"),
    [
        ("forrest", ["Forest", "Marsh"], "Forest"),
        ("marhs", ["Forest", "Marsh"], "Marsh"),
        ("ohurs", ["hours", "turns"], "hours"),
        ("levl 2", ["Level 1", "Level 2"], "Level 2"),
        ("kings road", ["King's Road"], "King's Road"),
        ("red", ["red d20", "sacred d6"], "red d20"),
    ],
)
def test_a_slip_is_mended(typed, names, meant):
    assert near_miss(typed, names) == Mend(typed, meant)


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("miles", ["minutes"]),
        ("pounds", ["rounds"]),
        ("cove", ["cave"]),
        ("Level 3", ["Level 2"]),
        ("Level 1", ["Level 12"]),
        ("Room 12", ["Room 21"]),
        ("red d12", ["red d10"]),
        ("Orc camp B", ["Orc camp A"]),
        ("Crypt III", ["Crypt II"]),
        ("Gate north", ["Gate south"]),
        ("rat", ["rations"]),
        ("road", ["North road", "South road"]),
        ("marsk", ["marsh", "marks"]),
    ],
)
def test_another_thing_or_one_of_several_is_not(typed, names):
    assert near_miss(typed, names) is None


def test_a_looser_likeness_is_still_asked_about():
    assert [closest(typed, ["Rations", "Torches"]) for typed in ("rat", "torhcse", "oil")] == [
        "Rations",
        "Torches",
        None,
    ]
