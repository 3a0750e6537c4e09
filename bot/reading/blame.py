"""Let a reader that serves many options say which text it refused."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from bot.reply import Refusal

_Rest = ParamSpec("_Rest")
_Read = TypeVar("_Read")


def blames_its_text(
    read: Callable[Concatenate[str, _Rest], _Read],
) -> Callable[Concatenate[str, _Rest], _Read]:
    """Mark a reader's refusals with its first argument, by which a front end finds the option at fault."""

    @functools.wraps(read)
    def blaming(typed: str, /, *args: _Rest.args, **kwargs: _Rest.kwargs) -> _Read:
        try:
            return read(typed, *args, **kwargs)
        except Refusal as refusal:
            refusal.typed = typed  # over that of an inner reader, which had only a part
            raise

    return blaming
