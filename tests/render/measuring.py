"""Read a picture as a person would: find its labels, and measure its shapes against them.

Places are in pixels from the top left. They come from the ink, never from what the drawing code worked out.
"""

import io
import re
import zlib
from collections import Counter
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageDraw
from scipy import ndimage

from bot.render import render
from bot.render.canvas import BOTTOM, LEFT, PAPER
from bot.render.lettering import Font, text_width
from bot.render.surfaces import PngSurface

_NUMBER = re.compile(r"([+-]?[\d,.]+)([%kMBT]?)")
_UNITS = {"": 1, "%": 0.01, "k": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}
_PDF_TOKEN = re.compile(r"\((?:\\.|[^\\)])*\)|[^\s()\[\]]+")
_PDF_ZOOM = 2  # pixels to a point


def measures(kind):
    """Declares that a test measures this kind of chart."""

    def declare(test):
        test.measured_kind = kind
        return test

    return declare


def near(place, pixels=2):
    """Edges are soft, and straight lines snap to whole pixels."""
    return pytest.approx(place, abs=pixels)


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self):
        return (self.left + self.right) / 2

    @property
    def y(self):
        return (self.top + self.bottom) / 2

    @property
    def width(self):
        return self.right - self.left

    @property
    def height(self):
        return self.bottom - self.top

    @property
    def slices(self):
        return np.s_[int(self.top) : int(self.bottom), int(self.left) : int(self.right)]

    def holds(self, other):
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom


class Word(NamedTuple):
    text: str
    area: Area
    colour: str = ""


def bounds(mask):
    rows = np.flatnonzero(mask.any(axis=1))
    columns = np.flatnonzero(mask[rows[0] : rows[-1] + 1].any(axis=0))
    return Area(*map(int, (columns[0], rows[0], columns[-1] + 1, rows[-1] + 1)))


def blobs(mask, thickness=1):
    """Its separate shapes, from the left, without their parts that are thinner than `thickness`."""
    solid = ndimage.maximum_filter(ndimage.minimum_filter(mask, thickness), thickness)
    found = ndimage.find_objects(ndimage.label(solid)[0])
    return sorted(Area(across.start, down.start, across.stop, down.stop) for down, across in found)


def runs(line):
    """The start and end of each stretch that is true."""
    return np.flatnonzero(np.diff(line, prepend=False, append=False)).reshape(-1, 2)


def brightness(colour):
    return np.asarray(colour)[..., :3] @ [0.299, 0.587, 0.114]


def number_in(text):
    found = _NUMBER.fullmatch(text)
    return found and float(found[1].replace(",", "")) * _UNITS[found[2]]


def ruler(places):
    """Turns values into pixels, given where some of them are. Those must agree with each other."""
    assert len(places) >= 2
    line = np.poly1d(np.polyfit(list(places), list(places.values()), 1))
    assert line(list(places)) == near(list(places.values()), 1.5)
    return line


class Drawn:
    """A picture's words, and its pixels without them, so that no font disturbs a measurement."""

    def __init__(self, words, pixels):
        self.words, self.pixels = words, pixels
        self.area = Area(0, 0, pixels.shape[1], pixels.shape[0])

    def all(self, text):
        return [word.area for word in self.words if word.text == text]

    def find(self, text):
        (area,) = self.all(text)
        return area

    def texts_in(self, area):
        return [word.text for word in self.words if area.holds(word.area)]

    def colour_at(self, x, y):
        return tuple(self.pixels[int(y), int(x)].tolist())

    def where(self, colour):
        wanted = ImageColor.getrgb(colour) if isinstance(colour, str) else colour
        return np.all([abs(self.pixels[..., part] - wanted[part]) < 12 for part in range(3)], axis=0)

    def patch_round(self, inside):
        """How far the colour under an area goes on, each way."""
        x, y = int(inside.x), int(inside.y)
        (left, right), (top, bottom) = (
            next(run for run in runs((line == line[place]).all(axis=1)).tolist() if run[0] <= place < run[1])
            for line, place in ((self.pixels[y], x), (self.pixels[:, x], y))
        )
        return Area(left, top, right, bottom)

    def key(self, label):
        """The colour of the sample beside a label in the legend."""
        word = self.find(label)
        sample = self.pixels[Area(word.left - 40, word.y - 5, word.left, word.y + 5).slices]
        counts = Counter(map(tuple, sample.reshape(-1, 3).tolist()))
        del counts[ImageColor.getrgb(PAPER)]
        common = [colour for colour, count in counts.items() if count >= 8]
        assert common, f"{label} has no sample"
        return min(common, key=brightness)  # the others are its soft edges

    def plotted(self, colour, *legend):
        """Where a colour is, below the legend that has these labels."""
        mask = self.where(colour)
        mask[: max((self.find(label).bottom + 3 for label in legend), default=0)] = False
        return mask

    def across(self, ticks=None, *, has_marks=True):
        """The horizontal axis. Labels that are not among `ticks` are read as numbers."""
        labels = [(word.text, word.area.x) for word in self.words if word.area.top > BOTTOM]
        line = _axis(labels, ticks, self.pixels[BOTTOM + 3] if has_marks else None)
        assert line[1] > 0, "values must grow to the right"
        return line

    def up(self, ticks=None, *, is_inverted=False):
        labels = [(word.text, word.area.y) for word in self.words if word.area.right < LEFT]
        line = _axis(labels, ticks, self.pixels[:, LEFT - 3])
        assert (line[1] > 0) == is_inverted, "the axis runs the wrong way"
        return line


def _axis(labels, ticks, through_marks):
    named = {label: value for value, label in (ticks or {}).items()}
    assert set(named) <= {text for text, _ in labels}
    values = ((named.get(text, number_in(text)), place) for text, place in labels)
    places = {value: place for value, place in values if value is not None}
    if through_marks is None:
        return ruler(places)
    marks = runs(brightness(through_marks) < 170).mean(axis=1)
    assert sorted(places.values()) == near(marks.tolist(), 3), "each label must be at a mark"
    return ruler(dict(zip(sorted(places, key=places.get), marks, strict=True)))


def drawn(chart):
    """Draws it twice: to see where the ink of each text lands, and then with no text."""
    words, inks, write = [], [], PngSurface.write

    def watch(surface, x, y, text, font, colour, *align):
        before = surface._pixels.copy()
        write(surface, x, y, text, font, colour, *align)
        if text:
            words.append(Word(text, area := bounds(surface._pixels != before), colour))
            inks.append(
                surface._pixels[area.slices].copy().view(np.uint8).reshape(-1, area.width, 4)[..., :3]
            )

    with patch.object(PngSurface, "write", watch):
        whole = _decoded(render(chart))
    spoilt = [
        word.text
        for word, ink in zip(words, inks, strict=True)
        if abs(whole[word.area.slices] - ink).max() > 64
    ]
    assert not spoilt, "something is drawn over these"
    with patch.object(PngSurface, "write"):
        return Drawn(words, _decoded(render(chart)))


def _decoded(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), np.int16)


def pages_of(printout):
    if printout.kind == "png":
        return [drawn(printout)]
    pdf = render(printout)
    pages = re.findall(rb"/MediaBox\s+\[\s+0\s+0\s+(\S+)\s+(\S+)\s+\]\s+/Contents\s+(\d+)", pdf)
    return [_pdf_page(_stream(pdf, number), float(width), float(height)) for width, height, number in pages]


def _stream(pdf, number):
    start = re.search(rb"\n%s 0 obj\n.*?stream\n" % number, pdf, re.DOTALL).end()
    return zlib.decompressobj().decompress(pdf[start:]).decode("latin-1")


def _pdf_page(stream, width, height):
    """Follows the few operators that a table needs."""
    image = Image.new("RGB", (round(width * _PDF_ZOOM), round(height * _PDF_ZOOM)), "white")
    pen, words, paths, fill = ImageDraw.Draw(image), [], [], None

    def place(given):
        return float(given[-2]) * _PDF_ZOOM, (height - float(given[-1])) * _PDF_ZOOM

    for operator, given in _operations(stream):
        if operator in ("rg", "g"):
            fill = tuple(round(255 * float(each)) for each in (given * 3)[:3])
        elif operator == "m":
            paths.append([place(given)])
        elif operator == "l":
            paths[-1].append(place(given))
        elif operator in ("f", "S"):
            _paint(pen, paths, fill if operator == "f" else None)
            paths = []
        elif operator == "cm":
            x, y = place(given)
        elif operator == "Tf":
            size = float(given[-1]) * _PDF_ZOOM
        elif operator == "TJ":
            text = "".join(each[1:-1] for each in given if each.startswith("("))
            text = re.sub("[^ -~]", "?", text)  # other letters have codes of the file's own
            words.append(Word(text, Area(x, y - 0.73 * size, x + text_width(text, Font(size)), y)))
    return Drawn(words, np.asarray(image, np.int16))


def _operations(stream):
    given = []
    for token in _PDF_TOKEN.findall(stream):
        if token.isalpha():
            yield token, given
            given = []
        else:
            given.append(token)


def _paint(pen, paths, fill):
    for path in paths:
        if fill:
            pen.polygon(path, fill)
        else:
            pen.line(path, "black")
