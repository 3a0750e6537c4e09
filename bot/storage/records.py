"""Dataclasses as JSON, checked against their types on the way back."""

import re
from fractions import Fraction
from typing import Any, TypeVar

import msgspec

from bot.budget import spend

T = TypeVar("T")

BadRecord = msgspec.DecodeError

_MOST_DIGITS, _ROUNDED_DIGITS = 100, 50  # of a denominator
_LONGEST_FRACTION, _ROUNDED_FRACTION = 10**_MOST_DIGITS, 10**_ROUNDED_DIGITS
_FRACTION = re.compile(r"(-?)([0-9]{1,4300})(?:/([1-9][0-9]{0,4299}))?")


def encoded(record: object) -> str:
    return encoded_bytes(record).decode()


def encoded_bytes(record: object) -> bytes:
    return msgspec.json.encode(record, enc_hook=_fraction_text)


def decoded(text: str | bytes | msgspec.Raw, kind: type[T]) -> T:
    spend(len(text) * 1e-8)
    return msgspec.json.decode(text, type=kind, dec_hook=_fraction)


def _fraction_text(value: object) -> str:
    if not isinstance(value, Fraction):
        raise NotImplementedError(type(value))
    return str(_short(value))


def _fraction(_kind: type, text: Any) -> Fraction:
    if not (isinstance(text, str) and (match := _FRACTION.fullmatch(text))):
        raise ValueError("Expected a fraction")
    sign, numerator, denominator = match.groups("1")
    if len(denominator) > _MOST_DIGITS + 1:  # cut as text: even reading such numbers is slow
        excess = len(denominator) - _ROUNDED_DIGITS
        numerator, denominator = numerator[:-excess] or "0", denominator[:-excess]
    return Fraction(int(sign + numerator), int(denominator))


def _short(value: Fraction) -> Fraction:
    """Exact sums grow without end, and Python will not write or read a number of over 4,300 digits."""
    return value.limit_denominator(_ROUNDED_FRACTION) if value.denominator > _LONGEST_FRACTION else value
