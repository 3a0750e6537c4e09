"""Dataclasses as JSON, checked against their types on the way back."""

import re
from fractions import Fraction
from typing import Any, TypeVar

import msgspec

from bot.budget import spend

T = TypeVar("T")

BadRecord = msgspec.DecodeError

_LONGEST_FRACTION, _ROUNDED_FRACTION = 10**100, 10**50  # as denominators


def encoded(record: object) -> str:
    return encoded_bytes(record).decode()


def encoded_bytes(record: object) -> bytes:
    return msgspec.json.encode(record, enc_hook=_fraction_text)


def decoded(text: str | bytes, kind: type[T]) -> T:
    spend(len(text) * 1e-8)
    return msgspec.json.decode(text, type=kind, dec_hook=_fraction)


def _fraction_text(value: object) -> str:
    if not isinstance(value, Fraction):
        raise NotImplementedError(type(value))
    return str(_short(value))


def _fraction(_kind: type, text: Any) -> Fraction:
    if not (isinstance(text, str) and re.fullmatch(r"-?[0-9]{1,4300}(/[1-9][0-9]{0,4299})?", text)):
        raise ValueError("Expected a fraction")
    return _short(Fraction(text))


def _short(value: Fraction) -> Fraction:
    """Exact sums grow without end, and Python will not write or read a number of over 4,300 digits."""
    return value.limit_denominator(_ROUNDED_FRACTION) if value.denominator > _LONGEST_FRACTION else value
