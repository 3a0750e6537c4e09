"""Stamps for buttons that publish or destroy, which act only on the very thing that they were offered for."""

import zlib

from bot.reply import Refusal
from bot.storage.records import encoded_bytes

ABOUT = "about."


class StaleButton(Refusal):
    """A press for a state that has passed."""


def stamp_of(record: object) -> str:
    return f"{ABOUT}{zlib.crc32(encoded_bytes(record)):x}"


def check_offered_for(stamp: str, *records: object) -> None:
    """Refuses a press, unless its button was offered for one of these. A typed command has no stamp."""
    if stamp and stamp not in map(stamp_of, records):
        raise StaleButton("That button is out of date: what it was for has changed or gone. Nothing changed.")
