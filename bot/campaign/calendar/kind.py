"""The calendar as a kind of thing, of which a campaign has one. Its holidays are its timers."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from bot.campaign.calendar.model import Calendar, Date, Holiday
from bot.campaign.calendar.sky import Sky
from bot.campaign.calendar.soundness import checked_calendar
from bot.campaign.calendar.years import Month
from bot.campaign.clock.schedule import Happening
from bot.campaign.clock.units import DAY
from bot.campaign.things.kind import Kind
from bot.markdown import without_secrets
from bot.reply import Refusal

_YEARS_SEARCHED = 50  # for a leap day


class HolidayTimer(NamedTuple):
    """A holiday comes at dawn."""

    holiday: Holiday
    calendar: Calendar

    def after(self, minute: int, sky: Sky) -> Happening | None:
        holiday, calendar = self
        this_year = calendar.date_of(minute // DAY).year
        for year in range(this_year, this_year + _YEARS_SEARCHED):
            day = calendar.day_of(Date(year, holiday.month, holiday.day))
            if day < minute // DAY or holiday.day > calendar.length(year, holiday.month):
                continue
            dawn, _ = sky.sun(day)
            if day * DAY + dawn > minute:
                return Happening(day * DAY + dawn, holiday.name, holiday.is_public)
        return None


class CalendarKind(Kind[Calendar]):
    noun, plural, record, most = "calendar", "calendars", Calendar, 1
    example = Calendar((Month("Thaw", 30),), holidays=(Holiday("Cult rite", 0, 3, is_public=False),))

    def public(self, record: Calendar) -> Calendar:
        holidays = [
            holiday for holiday in record.holidays if holiday.is_public and without_secrets(holiday.name)
        ]
        return record if len(holidays) == len(record.holidays) else replace(record, holidays=tuple(holidays))

    def timers(self, record: Calendar) -> Iterable[HolidayTimer]:
        return [HolidayTimer(holiday, record) for holiday in record.holidays]

    def check(self, record: Calendar) -> None:
        if checked_calendar(record) != record:
            raise Refusal("The calendar's seasons are out of order.")


CALENDARS = CalendarKind()
