import itertools
from collections import Counter

import icepool
import pytest

from tests.published import PAIRS


async def test_the_published_chances_of_a_pair(table):
    assert (
        tuple([(await table.data(f"/sets odds dice:{dice}"))["match_chance"] for dice in range(1, 12)])
        == PAIRS
    )
    assert tuple(row[0] for row in (await table.data("/sets table"))["by_width"][:10]) == PAIRS[1:]


@pytest.mark.parametrize(
    ("dice", "fixed", "wiggle"),
    [("3d", [], 0), ("3d+1hd+ed7", [10, 7], 0), ("2d + ED 4 + 1wd", [4], 1), ("1d+2wd", [], 2)],
)
async def test_odds_match_every_roll_and_every_wiggle(table, dice, fixed, wiggle):
    data = await table.data(f"/sets odds dice:{dice}")
    rolls = list(itertools.product(range(1, 11), repeat=int(dice[0])))
    options = [
        {
            each
            for chosen in itertools.product(range(1, 11), repeat=wiggle)
            for each in Counter([*roll, *fixed, *chosen]).items()
        }
        for roll in rolls
    ]
    widest = Counter(str(max(width for _, width in each)) for each in options)
    assert dict(data["pmf"]) == pytest.approx({width: count / len(rolls) for width, count in widest.items()})
    assert data["by_height"]
    for least, column in data["by_height"].items():
        for height, chance in column.items():
            ways = sum(
                any(face >= int(height) and width >= int(least) for face, width in each) for each in options
            )
            assert chance == pytest.approx(ways / len(rolls))


async def test_weapons_of_the_gods_matches_icepool(table):
    exact = (
        icepool.Die(range(10)).pool(12).largest_count_and_outcome().map(lambda width, face: 10 * width + face)
    )
    pmf = (await table.data("/sets odds dice:12 system:wotg"))["pmf"]
    assert dict(pmf) == {str(value): float(exact.probability(value)) for value in exact}


@pytest.mark.parametrize(
    ("options", "sets", "loose"),
    [
        ("dice:6d faces:1 1 1 9 9 4", [[3, 1], [2, 9]], [4]),
        ("dice:2d10+2hd faces:0 3", [[3, 10]], [3]),
        ("dice:2+ed7 faces:7 3", [[2, 7]], [3]),
        ("dice:3d+1wd faces:2 2 9", [[3, 2]], [9]),
        ("dice:2d 2wd faces:2 9 wiggle:2 9", [[2, 9], [2, 2]], []),
        ("dice:2wd", [[2, 10]], []),
        ("dice:2 dice faces:2 9", [], [9, 2]),
    ],
)
async def test_sets_and_loose_dice(table, options, sets, loose):
    data = await table.data(f"/sets roll {options}")
    assert (data["sets"], data["loose"]) == (sets, loose)


async def test_the_wiggle_die_is_chosen_after_the_roll(table):
    rolled = await table("/sets roll dice:5d+1wd faces:2 2 9 9 4")
    assert [button.label for button in rolled.buttons] == ["Make 3×9", "Make 3×2", "Make 2×4"]
    assert (await table.press(rolled, "Make 2×4")).data["sets"] == [[2, 9], [2, 4], [2, 2]]


@pytest.mark.parametrize(("faces", "value"), [("0 0 9", 20), ("10 3 9", 19), ("4 4 4", 34)])
async def test_weapons_of_the_gods_reads_zero_as_low(table, faces, value):
    assert (await table.data(f"/sets roll dice:3 system:wotg faces:{faces}"))["value"] == value


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("dice:29d+2hd", "1 to 30"),
        ("dice:0d", "1 to 30"),
        ("dice:6d6", "can't read"),
        ("dice:6d+2", "can't read"),
        ("dice:6d-1d", "can't read"),
        ("dice:4d+1ed", "give its face"),
        ("dice:4d+ed11", "not a face"),
        ("dice:3d+1hd faces:1 2 3 10", "3 ordinary dice"),
        ("dice:3d faces:1 2", "gives 2"),
        ("dice:3d wiggle:4", "0 wiggle dice"),
        ("dice:3d+1hd system:wotg", "no hard"),
    ],
)
async def test_refusals_name_the_cause(table, options, cause):
    assert cause in await table.refusal(f"/sets roll {options}")
