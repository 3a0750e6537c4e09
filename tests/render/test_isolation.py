"""A worker draws for one user after another, and may be interrupted."""

import contextlib
import gc
import itertools
import sys

import pytest

from bot.render import lettering, render
from tests.render.samples import KINDS, sample


class Interrupted(Exception):
    pass


def forget_letters():
    for each in vars(lettering).values():
        if hasattr(each, "cache_clear"):
            each.cache_clear()


def render_until(chart, last_call):
    """Returns whether it got to the end."""
    calls = itertools.count()

    def interrupt(frame, event, argument):
        if frame.f_globals.get("__name__", "").startswith("bot.") and next(calls) == last_call:
            raise Interrupted

    tracer = sys.gettrace()
    with contextlib.suppress(Interrupted):
        sys.settrace(interrupt)
        try:
            return bool(render(chart))
        finally:
            sys.settrace(tracer)
    return False


@pytest.mark.filterwarnings("ignore:Glyph .* missing from")
@pytest.mark.parametrize("kind", KINDS)
def test_a_chart_is_the_same_whatever_was_drawn_before(kind):
    forget_letters()
    first = render(sample(kind))
    forget_letters()
    for other in KINDS:
        assert render(sample(other, "A Secret sample, שלום 森")) != first
    assert render(sample(kind)) == first


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("kind", ["bars", "pdf"])
def test_an_interrupted_chart_leaves_no_trace(kind):
    first = render(sample(kind))
    for last_call in (5, 30, 90, 200, 300):
        forget_letters()
        assert not render_until(sample(kind, "Sample of a secret"), last_call)
        assert render(sample(kind)) == first


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "pdf"])
def test_a_picture_leaves_nothing_for_the_garbage_collector(kind):
    chart = sample(kind)
    render(chart)
    gc.collect()
    gc.disable()
    try:
        render(chart)
        assert gc.collect() == 0
    finally:
        gc.enable()
