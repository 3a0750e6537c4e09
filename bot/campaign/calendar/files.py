"""Calendar files: our own export, donjon's, and which importer reads any other."""

import re
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import msgspec

from bot.campaign.calendar.calendaria import CalendariaCalendar, CalendariaFile
from bot.campaign.calendar.carrying import Carried, check_counts
from bot.campaign.calendar.fantasy_calendar import FantasyCalendarFile
from bot.campaign.calendar.model import Calendar, Date
from bot.campaign.calendar.simple_calendar import SimpleCalendarFile
from bot.campaign.calendar.soundness import MOST_MONTHS, check_limits, checked_calendar
from bot.campaign.calendar.years import Month
from bot.markdown import quoted
from bot.reading.documents import loaded
from bot.reading.sheets import text_of
from bot.reply import File, Refusal
from bot.storage.records import encoded_bytes

CALENDAR_FORMAT, CALENDAR_VERSION = "sojourn-calendar", 1
MOST_CALENDAR_MEGABYTES = 4

T = TypeVar("T")


@dataclass(frozen=True)
class _OwnFile:
    format: str
    version: int
    today: Date
    calendar: Calendar

    def carried(self) -> Carried:
        check_limits(self.calendar)
        result = Carried("Sojourn", self.calendar.months, self.calendar.weekdays, self.today)
        result.check_today()
        result.calendar = replace(self.calendar, day_one=0)
        return result


class _DonjonFile(msgspec.Struct):
    months: list[str | None]
    month_len: dict[str, int] | list[int]
    year: int = 1
    year_len: int | None = None
    n_months: int | None = None
    n_moons: int | None = None
    week_len: int | None = None
    weekdays: list[str | None] = []
    first_day: int = 0
    moons: list[str | None] = []
    lunar_cyc: dict[str, float] | list[float] = []
    lunar_shf: dict[str, float] | list[float] = []
    notes: dict[str, str] | list[str] = {}

    def carried(self) -> Carried:
        names, weekdays = _sized(self.months, self.n_months), _sized(self.weekdays, self.week_len)
        check_counts(names, weekdays, moons=self.moons, notes=self.notes)
        months = [
            Month(name or "", _of(self.month_len, name or f"Month {place + 1}", place) or 0)
            for place, name in enumerate(names)
        ]
        result = Carried("donjon", months, weekdays, Date(self.year, 0, 1))
        result.check_today()
        result.start_week(self.year, self.first_day)
        if self.year_len not in (None, days := sum(month.days for month in months)):
            result.ask_to_leave(f"its year of {self.year_len:,} days, since its months have {days:,}")
        year_one = result.calendar.years.days.before(1)
        for place, name in enumerate(_sized(self.moons, self.n_moons)):
            key = name or f"Moon {place + 1}"
            cycle, shift = (_of(each, key, place) or 0 for each in (self.lunar_cyc, self.lunar_shf))
            result.add_moon(name, cycle, year_one + shift)
        for key, text in self.notes.items() if isinstance(self.notes, dict) else ():
            match = re.fullmatch(r"(-?\d{1,9})-(\d{1,3})-(\d{1,3})", key)
            year, month, day = map(int, match.groups()) if match else (0, 0, 0)
            result.add_note(text, Date(year, month - 1, day), is_public=False)
        return result


def calendar_file(calendar: Calendar, today: int) -> File:
    own = _OwnFile(CALENDAR_FORMAT, CALENDAR_VERSION, calendar.date_of(today), replace(calendar, day_one=0))
    return File("calendar.json", msgspec.json.format(encoded_bytes(own)))


def read_calendar(file: File, pick: str | None, anyway: bool = False) -> Carried:
    result = _carried(loaded(text_of(file), "JSON"), file.name, pick)
    result.calendar = checked_calendar(result.calendar)
    if not anyway:
        result.check_is_faithful()
    return result


def _carried(content: Any, file_name: str, pick: str | None) -> Carried:
    match content:
        case {"format": "sojourn-calendar", "version": int(version)} if version > CALENDAR_VERSION:
            raise Refusal(f"That calendar has format {version}, from a newer Sojourn.")
        case {"format": "sojourn-calendar"}:
            return _as(content, _OwnFile).carried()
        case {"format": "sojourn-campaign"}:
            raise Refusal("That is a whole campaign.", "/campaign import file:campaign.json")
        case {"static_data": _}:
            return _as(content, FantasyCalendarFile).carried()
        case {"calendar": {"months": _}} | {"calendars": [{"months": _}, *_]}:
            return _as(content, SimpleCalendarFile).carried(pick)
        case {"month_len": _}:
            return _as(content, _DonjonFile).carried()
        case {"calendarData": _}:
            return _as(content, CalendariaFile).carried()
        case {"days": {"values": _}}:
            return _as(content, CalendariaCalendar).carried()
        case {"translations": _, "months": _}:
            raise Refusal(
                "That calendar is from Seasons & Stars, which I can't read. Calendaria can import it, and I read"
                " Calendaria's export. Or type it with `/calendar set`."
            )
    tools = "Fantasy-Calendar, Simple Calendar, Calendaria, donjon or Sojourn"
    raise Refusal(f"{quoted(file_name)} is not a calendar from {tools}.")


def _as(content: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(content, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal(f"That calendar is damaged: {quoted(str(error), 150)}.") from None


def _sized(names: list[str | None], count: int | None) -> list[str | None]:
    """donjon leaves out the names that were never filled in."""
    return names if count is None else [*names, *[None] * 2 * MOST_MONTHS][: max(count, 0)]


def _of(values: dict[str, T] | list[T], name: str, place: int) -> T | None:
    if isinstance(values, list):
        return values[place] if place < len(values) else None
    return values.get(name, values.get(str(place)))
