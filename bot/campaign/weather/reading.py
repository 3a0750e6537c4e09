"""Climates as a GM writes them: `Clear 60% 3d, Rain 40% 2d; winter: Snow 50% 4d, Clear 50% 4d`."""

import functools
import re
import tomllib

from bot.bundled import DATA
from bot.campaign.weather.climate import USUAL_SEASON, Climate, WeatherKind, season_key
from bot.markdown import one_line, quoted
from bot.reading.blame import blames_its_text
from bot.reading.names import name_key, near_miss, read_name, suggestion
from bot.reading.numbers import read_amount
from bot.render.text import counted, figure, listed
from bot.reply import Refusal

USUAL_CLIMATE = "temperate"
LONGEST_CLIMATE, MOST_WEATHER_KINDS, LONGEST_SPELL = 1000, 12, 100

_USUAL_SPELL = 2
_NUMBER = r"\d{1,4}(?:\.\d{1,4})?"
_KIND = re.compile(
    rf"(?P<name>[^%]+?):? ?(?P<share>{_NUMBER}) ?%(?: ?(?:for |x ?|\()?(?P<spell>{_NUMBER}) ?(?:d|days?)?\)?)?",
    re.IGNORECASE,
)
_SEASON = re.compile(r"(?P<season>[^:%,]+): ?(?=[^\d ])(?P<kinds>.*)")
_FORM = "Give each kind its share of days and how long a spell lasts, as in `Clear 60% 3d, Rain 40% 2d`."


@functools.cache
def starter_climates() -> dict[str, str]:
    seasons = tomllib.loads((DATA / "climates.toml").read_text("utf-8"))
    return {name: "; ".join(parts) for name, parts in seasons.items()}


@functools.lru_cache(maxsize=256)
@blames_its_text
def read_climate(typed: str) -> tuple[Climate, tuple[str, ...]]:
    """Read a starter's name, or a GM's own climate. Return also notes on any spell that had to be longer."""
    starters, key = starter_climates(), name_key(typed)
    if key not in starters and "%" not in typed:
        known = listed(map(quoted, starters), "or")
        raise Refusal(
            f"There is no climate {quoted(typed)}.{suggestion(typed, starters)} Use {known}, or your own. {_FORM}",
            mend=near_miss(typed, starters),
        )
    seasons, notes = {}, []
    for part in filter(None, map(one_line, re.split(r"[;\n]", starters.get(key, typed)))):
        match = _SEASON.fullmatch(part)
        season = season_key(match["season"]) if match else USUAL_SEASON
        if season in seasons:
            raise Refusal(
                "Give each season once, as in `winter: …`, with commas between its kinds of weather."
            )
        seasons[season], note = _balanced(_kinds(match["kinds"] if match else part))
        notes.append(note)
    return Climate(key, seasons), tuple(filter(None, notes))


def _kinds(typed: str) -> list[WeatherKind]:
    kinds = []
    for part in filter(None, map(str.strip, typed.rstrip(".").split(","))):
        if not (match := _KIND.fullmatch(part)):
            raise Refusal(f"I can't read {quoted(part)} as weather. {_FORM}")
        share, spell = read_amount(match["share"]), read_amount(match["spell"] or str(_USUAL_SPELL))
        if not share or not 1 <= spell <= LONGEST_SPELL:
            raise Refusal(
                f"In {quoted(part)}, the share must be above 0, and a spell 1 to {LONGEST_SPELL} days."
            )
        kinds.append(WeatherKind(read_name(match["name"]), float(share), float(spell)))
    if len(kinds) > MOST_WEATHER_KINDS or len({name_key(kind.name) for kind in kinds}) < len(kinds):
        raise Refusal(f"A season has up to {MOST_WEATHER_KINDS} kinds of weather, each named once.")
    if abs((whole := sum(kind.share for kind in kinds)) - 100) > 1:  # thirds may add up to 99
        raise Refusal(f"The shares in {quoted(typed)} add up to {figure(whole)}%, not 100%.")
    return [kind._replace(share=kind.share / whole) for kind in kinds]


def _balanced(kinds: list[WeatherKind]) -> tuple[tuple[WeatherKind, ...], str | None]:
    """Lengthen the spells of a kind that would start over half of all spells: two of its own cannot touch."""
    top = max(kinds, key=lambda kind: kind.share / kind.spell)
    others = sum(kind.share / kind.spell for kind in kinds if kind is not top)
    if not others or top.share / top.spell <= others * (1 + 1e-9):
        return tuple(kinds), None
    longer = top._replace(spell=top.share / others)
    note = f"To keep its share between the others, {quoted(top.name)} lasts {counted(round(longer.spell, 1), 'day')}."
    return tuple(longer if kind is top else kind for kind in kinds), note
