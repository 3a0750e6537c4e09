import contextlib
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.campaign.calendar.sky import Sky
from bot.campaign.clock.durations import read_duration
from bot.campaign.encounters.rates import read_rate
from bot.reading.faces import read_faces
from bot.reply import Refusal

SKY = Sky()


@pytest.mark.parametrize(
    ("per_day", "forms"),
    [
        ("1/2", ["1/2", "0.5", "0,5", ".5", "½", "1 / 2", "50%", "1/2/day", "1/2 per day", "0,500"]),
        ("1/2", ["1 every 2 days", "every two days", "1 in 2 days", "1-in-2", "１／２", "1/2 a day"]),
        ("3/2", ["1 1/2", "1½", "1 ½", "1-1/2", "3/2", "1,5", "3 per 2 days"]),
        ("3", ["3/day", "3 / Day", "3 a day", "3x daily", "3 times a day", "three encounters per day"]),
        ("1", ["1-in-6 per watch", "1 in 6 each watch", "1in6/4h", "1–in–6 every 4 hours", "once a day"]),
        ("12", ["1-in-6 per 2 turns", "1/2 an hour", "1 per 120 min"]),
        ("2/7", ["twice a week", "2/week", "2 weekly"]),
        ("0", ["0", "0/day", "safe", "0.0"]),
    ],
)
def test_rates_as_people_type_them(per_day, forms):
    read = {form: read_rate(form, None, SKY).per_day(SKY.hours) for form in forms}
    assert read == dict.fromkeys(forms, Fraction(per_day))


@pytest.mark.parametrize(
    ("typed", "per", "cause"),
    [
        ("-1", None, "negative"),
        ("1/0", None, "zero"),
        ("1 per 0 days", None, "zero"),
        ("nan", None, "can't read"),
        ("1e9", None, "can't read"),
        ("2 days", None, "can't read"),
        ("1,500", None, "thousands or decimals"),
        ("7-in-6", None, "not a chance"),
        ("3/moon", None, "moon"),
        ("11", "turn", "too high"),
        ("0.000001", None, "under one in"),
        ("3/day", "hour", "only one"),
    ],
)
def test_bad_rates(typed, per, cause):
    with pytest.raises(Refusal, match=cause):
        read_rate(typed, per, SKY)


@pytest.mark.parametrize(
    ("minutes", "forms"),
    [
        (480, ["8h", "8 H", "8 hours", "2 watches", "+8h", "eight hours", "8hrs."]),
        (1800, ["1d 6h", "1d6h", "1 day, 6 hours", "a day and 6 hours", "1¼ days", "1,25d"]),
        (90, ["90 min", "1:30", "1h30", "1h 30m", "1.5h", "1 1/2 hours", "9 turns", "an hour and a half"]),
        (30, ["3 turns", "half an hour", "a half hour"]),
        (2160, ["1.5 days", "one and a half days"]),
        (10080, ["1 week", "1w"]),
    ],
)
def test_durations_as_people_type_them(minutes, forms):
    assert {form: read_duration(form, SKY) for form in forms} == dict.fromkeys(forms, minutes)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("5", "needs a unit"),
        ("-2h", "negative"),
        ("0h", "under a minute"),
        ("2 moons", "moons"),
        ("1d 6", "can't read"),
        ("1d4 days", "looks like dice"),
        ("2d6turns", "looks like dice"),
        ("99999 weeks", "too long"),
        ("", "can't read"),
    ],
)
def test_bad_durations(typed, cause):
    with pytest.raises(Refusal, match=cause):
        read_duration(typed, SKY)


_FRAGMENTS = ["1", "0", "12", "/", ",", ".", " ", "-", "in", "per", "d", "h", "day", "%", "½", "٣", "²", ":"]


@given(st.text(max_size=20) | st.lists(st.sampled_from(_FRAGMENTS), max_size=8).map("".join))
def test_any_text_gives_a_sane_value_or_a_refusal(text):
    with contextlib.suppress(Refusal):
        assert 0 <= read_rate(text, None, SKY).per_day(SKY.hours) <= 1440
    with contextlib.suppress(Refusal):
        assert read_duration(text, SKY) >= 1
    with contextlib.suppress(Refusal):
        assert set(read_faces(text, 20)) <= set(range(1, 21))
