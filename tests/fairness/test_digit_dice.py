"""A d66 is two dice, read as digits."""

import random

import pytest


def thrown(sides, count):
    chooser = random.Random(1)
    return [10 * chooser.randint(1, sides) + chooser.randint(1, sides) for _ in range(count)]


@pytest.mark.parametrize(
    ("sides", "options"), [(6, ""), (6, "sides:36"), (6, "sides:66"), (8, ""), (8, "sides:88")]
)
async def test_fair_digit_dice_are_not_accused(table, sides, options):
    die, rolls = f"die:red d{sides}{sides}", thrown(sides, 400)
    await table(f"/fairness log {die} rolls:{rolls} {options}")
    report = await table(f"/fairness report {die}")
    assert (report.data["verdict"], report.data["strength"]) == ("no_evidence", "none")
    digits = range(1, sides + 1)
    assert report.data["counts"] == [rolls.count(10 * tens + ones) for tens in digits for ones in digits]
    assert ("Judged as two dice" in report.text) == (options == f"sides:{sides}{sides}")


async def test_loaded_digit_dice_in_an_even_log_are_still_accused(table):
    await table(f"/fairness log die:d66 sides:66 rolls:{thrown(6, 300) + [66] * 40}")
    assert (await table.data("/fairness report die:d66"))["off_faces"] == [66]


async def test_only_an_even_d66_shows_a_7(table):
    assert "can't show" in (await table.answer("/fairness log die:d66 rolls:11 7")).text
    await table(f"/fairness log die:d66 sides:66 rolls:{[7, *thrown(6, 30)]}")
    await table("/fairness log die:d66 rolls:8")
    assert len((await table.data("/fairness report die:d66"))["counts"]) == 66


async def test_a_d666_has_too_many_results(table):
    reply = await table.answer("/fairness log die:red d666 rolls:111")
    assert not reply.ok
    assert "2 to 120 possible results" in reply.text
    assert "216" in reply.text
