"""What a command answers with, whichever front end delivers it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol


class Refusal(Exception):
    """A user's mistake. `cause` is Markdown; `example` is a command line that would work."""

    def __init__(self, cause: str, example: str | None = None) -> None:
        super().__init__(cause, example)
        self.cause = cause
        self.example = example


@dataclass(frozen=True)
class Form:
    """A box for several lines of text, which become `option` of the command `line`."""

    title: str
    label: str
    line: str
    option: str
    placeholder: str = ""


class NeedsText(Refusal):
    """A refusal that Discord turns into a form."""

    def __init__(self, cause: str, form: Form) -> None:
        super().__init__(cause)
        self.form = form


class Chart(Protocol):
    """A picture described as plain data, so that a worker process can draw it."""

    @property
    def filename(self) -> str: ...

    @property
    def alt_text(self) -> str: ...

    def render(self) -> bytes: ...


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    alt_text: str | None = None


@dataclass(frozen=True)
class Button:
    """A stored command line.

    `stamp` names the state that the button was offered for, so that its command can refuse a stale press.
    """

    label: str
    line: str
    stamp: str = ""
    in_place: bool = False  # its reply rewrites the message that it is on
    row: int | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    data: Mapping[str, object] = field(default_factory=dict)
    charts: Sequence[Chart] = ()
    documents: Sequence[Chart] = ()  # drawn like charts, but `chart:false` keeps them
    files: Sequence[File] = ()
    buttons: Sequence[Button] = ()
    private: bool = False
    ok: bool = True
    form: Form | None = None
