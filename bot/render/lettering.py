"""Measure text and turn it into pixels.

Laying out and rasterising a label is most of what matplotlib spends on a chart, so Latin text is
assembled from remembered letters. Other scripts may join, stack or run backwards, and go to it whole.
"""

# Matplotlib has no annotations for its backends.
# mypy: allow-untyped-calls

import logging
import math
import re
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from matplotlib import font_manager, ft2font
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from numpy.typing import NDArray
from PIL import Image

from bot.markdown import one_line, shortened

POINTS_PER_INCH = 72

# Tried in turn for emoji and scripts that matplotlib's own font lacks.
_FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "WenQuanYi Micro Hei", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"),
    *("Noto Sans Devanagari", "Noto Sans Thai", "Nirmala UI", "Symbola", "Noto Emoji", "Segoe UI Emoji"),
)
_SEPARATE_LETTERS = re.compile("[ -~¡-¬®-ɏ–—‘’“”…−≈≤≥→]*")
_RULER_SIZE = 1000  # so large that fitting letters to pixels does not change their widths
_STEPS_PER_PIXEL = 4  # letters on whole pixels are unevenly spaced

_installed = {font.name for font in font_manager.fontManager.ttflist}
_FAMILIES = ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in _installed)]
# Both would copy users' text, or noise about fallback fonts, into the host's log.
warnings.filterwarnings("ignore", message="Glyph .* missing from")
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


def lacks_a_font(text: str) -> bool:
    fonts = [ft2font.FT2Font(font_manager.findfont(FontProperties(family=[name]))) for name in _FAMILIES]
    return not all(any(font.get_char_index(ord(letter)) for font in fonts) for letter in text)


class Font(NamedTuple):
    size: float  # in points
    is_bold: bool = False


class Imprint(NamedTuple):
    """A little picture, with its bottom left corner in pixels right and up from where the baseline starts."""

    pixels: NDArray[np.uint8]  # RGBA, from the bottom row up
    left: int
    bottom: int


@lru_cache(64)
def font_properties(font: Font) -> FontProperties:
    return FontProperties(family=_FAMILIES, size=font.size, weight="bold" if font.is_bold else "normal")


def text_width(text: str, font: Font) -> float:
    """In points."""
    if _SEPARATE_LETTERS.fullmatch(text):
        return font.size * sum(_advance(*pair, font.is_bold) for pair in pairwise(text + " "))
    return text_to_path.get_text_width_height_descent(text, font_properties(font), False)[0]


def fitted(text: str, font: Font, room: float, smallest: float) -> tuple[str, Font]:
    """Shrink, then shorten, until it is at most `room` points wide."""
    text = one_line(text)
    if (width := text_width(text, font)) > room:
        font = Font(max(smallest, int(2 * font.size * room / width) / 2), font.is_bold)
    while text_width(text, font) > room:
        text = shortened(text, int(len(text) * 0.9))
    return text, font


def imprints(text: str, font: Font, colour: str, dpi: int, start: float) -> Iterator[tuple[int, Imprint]]:
    """The pieces of a text that begins at pixel `start`, each with the pixel where it begins."""
    if not _SEPARATE_LETTERS.fullmatch(text):
        yield round(start), _rasterised(text, font, colour, dpi, 0)
        return
    em = font.size * dpi / POINTS_PER_INCH
    for letter, following in pairwise(text + " "):
        pixel, steps = divmod(round(start * _STEPS_PER_PIXEL), _STEPS_PER_PIXEL)
        yield pixel, _remembered_letter(letter, font, colour, dpi, steps)
        start += em * _advance(letter, following, font.is_bold)


@lru_cache(8192)
def _advance(letter: str, following: str, is_bold: bool) -> float:
    """In ems. FreeType counts advances in 65,536ths of a pixel, and kerning in 64ths."""
    ruler = _ruler(is_bold)
    kerning = ruler.get_kerning(
        ruler.get_char_index(ord(letter)), ruler.get_char_index(ord(following)), ft2font.Kerning.DEFAULT
    )
    return (_plain_advance(letter, is_bold) / 65536 + kerning / 64) / _RULER_SIZE


@cache
def _plain_advance(letter: str, is_bold: bool) -> int:
    return _ruler(is_bold).load_char(ord(letter)).linearHoriAdvance


@cache
def _ruler(is_bold: bool) -> ft2font.FT2Font:
    """A font of our own: matplotlib's shared one is found and sized anew for each use, which is slow."""
    ruler = ft2font.FT2Font(font_manager.findfont(font_properties(Font(_RULER_SIZE, is_bold))))
    ruler.set_size(_RULER_SIZE, POINTS_PER_INCH)
    return ruler


def _rasterised(text: str, font: Font, colour: str, dpi: int, steps: int) -> Imprint:
    em = math.ceil(font.size * dpi / POINTS_PER_INCH)
    margin, baseline = em, 2 * em
    width = math.ceil(text_width(text, font) * dpi / POINTS_PER_INCH)
    renderer = RendererAgg(width + 3 * margin, 3 * em, dpi)
    start = margin + steps / _STEPS_PER_PIXEL
    context = renderer.new_gc()
    context.set_foreground(colour)
    renderer.draw_text(context, start, baseline, text, font_properties(font), 0)
    pixels = np.asarray(renderer.buffer_rgba())
    left, top, right, bottom = Image.fromarray(pixels).getbbox() or (0, 0, 1, 1)
    return Imprint(pixels[top:bottom, left:right][::-1].copy(), left - margin, baseline - bottom)


_remembered_letter = lru_cache(4096)(_rasterised)
