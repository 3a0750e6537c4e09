"""Dataclasses as JSON, checked against their types on the way back."""

import re
from fractions import Fraction
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

BadRecord = msgspec.DecodeError


def encoded(record: object) -> str:
    return msgspec.json.encode(record, enc_hook=_fraction_text).decode()


def decoded(text: str, kind: type[T]) -> T:
    return msgspec.json.decode(text, type=kind, dec_hook=_fraction)


def _fraction_text(value: object) -> str:
    if not isinstance(value, Fraction):
        raise NotImplementedError(type(value))
    return str(value)


def _fraction(_kind: type, text: Any) -> Fraction:
    if not (isinstance(text, str) and re.fullmatch(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,4000})?", text)):
        raise ValueError("Expected a fraction")
    return Fraction(text)
