"""Shapes and text, drawn straight through matplotlib's renderers.

A Figure costs more to build than to draw, and leaves cycles that hold its pixels. A surface serves one picture.
"""

# Matplotlib has no annotations for its backends.
# mypy: allow-untyped-calls

import io
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike
from PIL import ImageColor

from bot.budget import spend
from bot.markdown import one_line
from bot.render.lettering import POINTS_PER_INCH, Font, font_properties, imprints, text_width
from bot.render.png import encode_png

Box = tuple[float, float, float, float]  # left, top, right, bottom
Alignment = Literal["left", "centre", "right"]

_SHARE_BEFORE_ANCHOR = {"left": 0, "centre": 0.5, "right": 1}
_HALF_CAPITAL = 0.36  # of the size of the type
_BOX_CORNERS = [(0, 1), (2, 1), (2, 3), (0, 3), (0, 1)]
_BOX_CODES = [Path.MOVETO, Path.LINETO, Path.LINETO, Path.LINETO, Path.CLOSEPOLY]


class Pen(NamedTuple):
    colour: str
    width: float  # in points
    dashes: Sequence[float] = ()  # lengths on and off, in widths


class Marker(NamedTuple):
    colour: str
    size: float  # in points
    shape: str = "o"  # as matplotlib names them


class Surface(ABC):
    """Places are in the caller's units, from the top left."""

    def __init__(self, renderer: RendererBase, height: float, units_per_inch: float, dpi: int) -> None:
        self._renderer = renderer
        self._height = height
        self.point = units_per_inch / POINTS_PER_INCH
        self._dots_per_point = dpi / POINTS_PER_INCH
        self._dots_per_unit = dots = self._dots_per_point / self.point
        self._to_dots = Affine2D.from_values(dots, 0, 0, -dots, 0, height * dots)

    def fill(self, boxes: ArrayLike, colour: str) -> None:
        self._draw(_box_path(boxes), Pen(colour, 0), to_rgba(colour))

    def fill_polygon(self, xs: ArrayLike, ys: ArrayLike, colour: str) -> None:
        self._draw(Path(np.column_stack([xs, ys])), Pen(colour, 0), to_rgba(colour))

    def outline(self, boxes: ArrayLike, pen: Pen) -> None:
        self._draw(_box_path(boxes), pen)

    def rule(self, lines: ArrayLike, pen: Pen) -> None:
        """Separate straight lines, each as x and y of one end and then of the other."""
        ends = np.reshape(lines, (-1, 2))
        self._draw(Path(ends, np.tile([Path.MOVETO, Path.LINETO], len(ends) // 2)), pen)

    def trace(self, xs: ArrayLike, ys: ArrayLike, pen: Pen) -> None:
        self._draw(Path(np.column_stack([xs, ys])), pen)

    def mark(self, xs: ArrayLike, ys: ArrayLike, marker: Marker) -> None:
        shape, places = _marker_path(marker.shape), Path(np.column_stack([xs, ys]))
        sizing = Affine2D().scale(marker.size * self._dots_per_point)
        context = self._context(Pen(marker.colour, 1))
        self._renderer.draw_markers(context, shape, sizing, places, self._to_dots, to_rgba(marker.colour))
        context.restore()

    def write(
        self, x: float, y: float, text: str, font: Font, colour: str, align: Alignment = "centre"
    ) -> None:
        """One line, with the middle of its digits and capitals at `y`."""
        if text := one_line(text):
            left = x - _SHARE_BEFORE_ANCHOR[align] * text_width(text, font) * self.point
            baseline = self._height - y - _HALF_CAPITAL * font.size * self.point
            self._write(left * self._dots_per_unit, baseline * self._dots_per_unit, text, font, colour)

    @abstractmethod
    def finish(self) -> bytes: ...

    @abstractmethod
    def _write(self, x: float, y: float, text: str, font: Font, colour: str) -> None:
        """The baseline starts at this place, in the renderer's dots from the bottom left."""

    def _draw(self, path: Path, pen: Pen, filling: tuple[float, float, float, float] | None = None) -> None:
        if len(path):
            context = self._context(pen)
            self._renderer.draw_path(context, path, self._to_dots, filling)
            context.restore()

    def _context(self, pen: Pen) -> GraphicsContextBase:
        context = self._renderer.new_gc()
        context.set_foreground(pen.colour)
        context.set_linewidth(pen.width)
        context.set_dashes(0, [length * pen.width for length in pen.dashes] or None)
        return context


class PngSurface(Surface):
    def __init__(self, width: float, height: float, *, units_per_inch: float, dpi: int, paper: str) -> None:
        across, down = round(width * dpi / units_per_inch), round(height * dpi / units_per_inch)
        renderer = RendererAgg(across, down, dpi)
        super().__init__(renderer, down * units_per_inch / dpi, units_per_inch, dpi)
        self._dpi = dpi
        self._pixels = np.asarray(renderer.buffer_rgba()).view(np.uint32)[..., 0]
        self._pixels[:] = np.array(ImageColor.getcolor(paper, "RGBA"), np.uint8).view(np.uint32)

    def write_upward(self, x: float, y: float, text: str, font: Font, colour: str) -> None:
        """Centred on the place."""
        text, context = one_line(text), self._renderer.new_gc()
        start = (self._height - y - text_width(text, font) * self.point / 2) * self._dots_per_unit
        column = round((x + _HALF_CAPITAL * font.size * self.point) * self._dots_per_unit)
        for row, (pixels, left, bottom) in imprints(text, font, colour, self._dpi, start):
            turned = np.rot90(pixels, -1).copy()
            self._renderer.draw_image(context, column - bottom - len(pixels), row + left, turned)

    def finish(self) -> bytes:
        return encode_png(self._pixels)

    def _write(self, x: float, y: float, text: str, font: Font, colour: str) -> None:
        context = self._renderer.new_gc()
        for column, (pixels, left, bottom) in imprints(text, font, colour, self._dpi, x):
            self._renderer.draw_image(context, column + left, round(y) + bottom, pixels)


class PdfSurface(Surface):
    """Pages whose text can be searched and copied."""

    def __init__(self, width: float, height: float, *, units_per_inch: float) -> None:
        spend(0.3)
        from matplotlib.backends import backend_pdf  # 18 MB, which most workers never need

        self._backend = backend_pdf
        self._size = across, down = width / units_per_inch, height / units_per_inch
        self._bytes = io.BytesIO()
        self._file = backend_pdf.PdfFile(self._bytes, metadata={"CreationDate": None})
        self._file.newPage(across, down)
        self._page = backend_pdf.RendererPdf(self._file, POINTS_PER_INCH, down, across)
        super().__init__(self._page, height, units_per_inch, POINTS_PER_INCH)

    def turn_page(self) -> None:
        self._page.finalize()
        self._file.newPage(*self._size)
        across, down = self._size
        self._renderer = self._page = self._backend.RendererPdf(self._file, POINTS_PER_INCH, down, across)

    def finish(self) -> bytes:
        self._page.finalize()
        self._file.finalize()
        self._file.close()
        return self._bytes.getvalue()

    def _write(self, x: float, y: float, text: str, font: Font, colour: str) -> None:
        context = self._context(Pen(colour, 0))
        self._renderer.draw_text(context, x, y, text, font_properties(font), 0)
        context.restore()


@cache
def _marker_path(shape: str) -> Path:
    style = MarkerStyle(shape)
    return style.get_path().transformed(style.get_transform())


def _box_path(boxes: ArrayLike) -> Path:
    corners = np.reshape(boxes, (-1, 4))[:, _BOX_CORNERS]
    return Path(corners.reshape(-1, 2), np.tile(_BOX_CODES, len(corners)))
