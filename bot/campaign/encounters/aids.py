"""The replies of /encounter that need no campaign: wait tables, forecasts and period checks."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from bot.budget import spend
from bot.campaign.clock.durations import read_duration, read_length
from bot.campaign.clock.units import DAY, HOUR, Period, Rate
from bot.campaign.clock.wording import duration, mixed_number, rate_in_words, time_of_day
from bot.campaign.encounters import checks
from bot.campaign.encounters.rates import read_chance, read_rate
from bot.campaign.encounters.waits import ROWS, classic_wait, count_odds, exact_wait
from bot.campaign.store import Campaign
from bot.probability.source import DiceSource
from bot.reading.faces import read_die, read_face, read_faces, split_rolls
from bot.render.charts import BarChart, binned
from bot.render.sheets import csv_file
from bot.render.text import counted, figure, fitting, lines, listed, percent, span, table, uncertain
from bot.reply import Refusal, Reply

Style = Literal["classic", "exact"]
Method = Literal["periods", "d12-d20"]

MOST_FORECAST = 100_000
MOST_PERIODS = 1000
_TEXT_ROOM = 1750
_FORECAST_ROWS = 15
_EXPLANATIONS = {
    "classic": "Roll the die, and the next encounter is that far off. These follow the published formula.",
    "exact": "Each face has the mean wait of its slice, so the long-run rate is right.",
}


def waits_reply(campaign: Campaign, typed: str | None, per: Period | None, die: str, style: Style) -> Reply:
    sky, period = campaign.journey.sky, per or "day"
    rate, sides = None if typed is None else read_rate(typed, per, sky), read_die(die)
    if rate and not rate.mean:
        raise Refusal("A safe place has no waits. Give a rate above 0.", option="rate")
    wait = classic_wait if style == "classic" else exact_wait
    rates = [rate] if rate else [Rate(mean, period) for mean in ROWS]
    faces = range(1, sides + 1)
    spend(sides * len(rates) * 2e-5)
    columns = {
        mixed_number(each.mean): [wait(face, sides, each, sky.hours) for face in faces] for each in rates
    }

    def rows(names: Sequence[str]) -> list[tuple[object, ...]]:
        return [(face, *(duration(columns[name][face - 1]) for name in names)) for face in faces]

    names = list(columns)
    groups = [names[start : start + 4] for start in range(0, len(names), 4)]
    text = lines(*(table((f"d{sides}", *(["Wait"] if rate else group)), rows(group)) for group in groups))
    files = []
    if len(text) > _TEXT_ROOM:
        text = "That is too long for a message, so it is in the CSV."
        headings = [f"{name} per {rates[0].period}" for name in names]
        files.append(csv_file("waits", (f"d{sides}", *headings), rows(names)))
    head, note = f"**Waits on a d{sides}**, {style} table", f"-# {_EXPLANATIONS[style]}"
    if rate:
        text = lines(head, f"Rate: {rate_in_words(rate, sky.hours)}.", text, note)
        return Reply(text, {"waits_minutes": columns[names[0]]}, files=files)
    text = lines(head, f"A column for each rate, in encounters per {period}.", text, note)
    return Reply(text, {"rows": columns}, files=files)


def forecast_reply(mean: float, minutes: int, rates: str | None) -> Reply:
    if mean > MOST_FORECAST:
        raise Refusal(f"That is about {mean:,.0f} encounters; a forecast takes up to {MOST_FORECAST:,}.")
    spend(mean * 2e-7)
    odds = count_odds(mean)
    data = {"mean": mean, "pmf": odds.pmf()}
    if not mean:
        return Reply(lines(f"**No encounters** in {duration(minutes)}", rates), data)
    first, last = odds.percentile(0.005), max(2, odds.percentile(0.995))
    step = math.ceil((last - first + 1) / _FORECAST_ROWS)
    rows = [
        (
            span(count, count + step - 1),
            percent(uncertain(float(odds.chances[count : count + step].sum())), aligned=True),
            percent(uncertain(odds.at_least[count]) if count else 1, aligned=True),
        )
        for count in range(first, min(last + 1, odds.size), step)
    ]
    usual = span(odds.percentile(0.05), odds.percentile(0.95))
    quiet = f"None at all: {percent(uncertain(math.exp(-mean)))}."
    if minutes > 7 * DAY:
        empty_week = math.exp(-mean * 7 * DAY / minutes)
        quiet += f" Any one week is empty {percent(uncertain(empty_week))} of the time."
    drawn = slice(odds.percentile(0.9998) + 2)
    bins = binned([(odds.values[drawn], odds.chances[drawn])])
    chart = BarChart(
        name="forecast",
        title=f"{duration(minutes)}: usually {usual} encounters",
        x_label="Encounters",
        y_label=bins.height_label,
        description=f"Bar chart of the chance of each count. The mean is {figure(mean)}.",
        positions=bins.positions,
        heights=bins.heights[0],
        bar_width=bins.width,
        pointer=(mean, f"mean {figure(mean)}"),
    )
    head = f"**{counted(mean, 'encounter')} on average** in {duration(minutes)}, usually {usual}"
    text = lines(head, rates, quiet, table(("Count", "Chance", "At least"), rows))
    return Reply(text, data, charts=[chart])


def check_reply(
    campaign: Campaign, chance: str, every: str | None, span: str | None, method: Method, rolls: str | None
) -> Reply:
    now, sky, dice = campaign.journey.now, campaign.journey.sky, campaign.visit.dice
    odds, minutes = read_chance(chance), None if span is None else read_length(span, now, sky)
    if method == "periods":
        period = sky.hours.watch if every is None else read_duration(every, sky)
        return _periods_reply(odds, period, minutes, rolls, dice)
    if every is not None:
        raise Refusal("`d12-d20` takes no `every`: it checks each day, or each hour of a shorter `span`.")
    return _d12_d20_reply(Fraction(*odds), minutes, rolls, dice)


def _periods_reply(
    chance: tuple[int, int], every: int, minutes: int | None, typed: str | None, dice: DiceSource
) -> Reply:
    ways, sides = chance
    rolls = [] if typed is None else read_faces(_with_digits_parted(typed, sides), sides)
    count = _period_count(every, minutes, len(rolls), "roll")
    rolls = rolls or dice.rolls(sides, count)
    after = checks.period_encounters(rolls, ways, every)
    marked = [f"**{roll}**" if roll <= ways else str(roll) for roll in rolls]
    faces = span(1, ways) if ways else "nothing"
    reading = f"A d{sides} every {duration(every)}, with an encounter on {faces}."
    return _found_reply(after, list(map(duration, after)), "After", count * every, reading, marked)


def _d12_d20_reply(chance: Fraction, minutes: int | None, typed: str | None, dice: DiceSource) -> Reply:
    period = HOUR if minutes and minutes < DAY else DAY
    words = [] if typed is None else split_rolls(typed)
    if len(words) % 2:
        raise Refusal("`rolls` takes a d12 and then a d20, for each period.", option="rolls")
    count = _period_count(period, minutes, len(words) // 2, "pair")
    if words:
        typed_pairs = zip(words[::2], words[1::2], strict=True)
        pairs = [(read_face(d12, 12), read_face(d20, 20)) for d12, d20 in typed_pairs]
    else:
        pairs = list(zip(dice.rolls(12, count), dice.rolls(20, count), strict=True))
    after = checks.d12_d20_encounters(pairs, chance, period)
    faces = checks.d20_faces(chance)
    reading = (
        f"A d12 and a d20 every {duration(period)}: a d20 of {faces} or less ({5 * faces}%) is an encounter."
    )
    marked = [f"**{d12}/{d20}**" if d20 <= faces else f"{d12}/{d20}" for d12, d20 in pairs]
    if period == HOUR:
        reading += " The d12 counts 5 minutes."
        return _found_reply(after, list(map(duration, after)), "After", count * period, reading, marked)
    reading += " The d12 is the hour, and an odd d20 is AM."
    if faces % 2:
        share = percent(float(checks.morning_share(chance)))
        reading += f" At this chance the method leans to AM: {share} of its encounters."
    elif faces:
        reading += " The method leans to AM at 5%, 15%, 25% and so on, though not at this chance."
    times = [time_of_day(minute) + (f" on day {minute // DAY + 1}" if count > 1 else "") for minute in after]
    return _found_reply(after, times, "At", count * period, reading, marked)


def _with_digits_parted(typed: str, sides: int) -> str:
    """Split a run of digits into rolls: one digit each on a die up to a d10, and two on a d%."""
    text = typed.strip()
    if not text.isdecimal() or text == str(sides):
        return text
    if sides == 100:
        return re.sub(r"(\d\d)", r"\1 ", text)
    return " ".join(text) if sides <= 10 else text


def _period_count(period: int, minutes: int | None, given: int, noun: str) -> int:
    if minutes is not None and minutes % period:
        raise Refusal(
            f"A span of {duration(minutes)} is not a whole number of {duration(period)} periods.",
            option="span",
        )
    count = minutes // period if minutes else given or max(1, DAY // period)
    if given and given != count:
        raise Refusal(f"That span needs {counted(count, noun)}, and you gave {given}.", option="rolls")
    if count > MOST_PERIODS:
        raise Refusal(f"That is {count:,} checks, and the limit is {MOST_PERIODS:,}.")
    return count


def _found_reply(
    after: list[int], times: list[str], word: str, minutes: int, reading: str, rolls: list[str]
) -> Reply:
    shown_times, shown_rolls = list(fitting(times, 700)), fitting(rolls, 600)
    if more := len(times) - len(shown_times):
        shown_times.append(f"{more:,} more")
    return Reply(
        lines(
            f"**{counted(len(after), 'encounter') if after else 'No encounter'}** in {duration(minutes)}",
            f"{word} {listed(shown_times)}." if after else None,
            reading,
            f"Rolls: {' '.join(shown_rolls)}{' …' if len(shown_rolls) < len(rolls) else ''}",
        ),
        {"after_minutes": after},
    )
