"""The look that all charts share: size, fonts, colours and a fixed layout."""

import io
import logging
import warnings
import zlib

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator
from PIL import Image

from bot.markdown import one_line, shortened
from bot.render.charts import Picture

# Okabe and Ito's palette, which all common kinds of colour blindness can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00")
BLUE, ORANGE = PALETTE[:2]
INK, GRID = "#23272a", "#d9dce0"
PAPER = "#f7f7f5"  # opaque, so that a chart reads the same on Discord's dark and light themes

_TITLE_SIZE, _SMALLEST_TITLE = 18, 12
# Tried in turn for emoji and scripts that matplotlib's own font lacks.
_FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "WenQuanYi Micro Hei", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"),
    *("Noto Sans Devanagari", "Noto Sans Thai", "Nirmala UI", "Symbola", "Noto Emoji", "Segoe UI Emoji"),
)

_installed = {font.name for font in font_manager.fontManager.ttflist}
matplotlib.rcParams.update(
    {
        "font.family": ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in _installed)],
        "font.size": 15,  # a phone shows the picture at half size
        "text.parse_math": False,  # a user's $ is a dollar sign
        "text.color": INK,
        "axes.facecolor": PAPER,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "figure.facecolor": PAPER,
        "grid.color": GRID,
        "legend.frameon": False,
        "legend.fontsize": 13,
    }
)
# Both would copy users' text, or noise about fallback fonts, into the host's log.
warnings.filterwarnings("ignore", message="Glyph .* missing from")
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


def new_axes(picture: Picture) -> Axes:
    figure = Figure(figsize=(8, 4.8), dpi=100)
    FigureCanvasAgg(figure)
    axes = figure.add_axes((0.135, 0.15, 0.835, 0.72))
    # Fixed places spare matplotlib from measuring every tick label to position the unused ones.
    axes.set_title("", y=1)
    axes.xaxis.set_label_coords(0, 0)
    axes.yaxis.set_label_coords(0, 0)
    title = figure.text(0.5, 0.94, picture.title, ha="center", va="center", size=_TITLE_SIZE, weight="bold")
    fit_text(title, figure.bbox.width * 0.96, _SMALLEST_TITLE)
    fit_text(
        figure.text(0.55, 0.025, picture.x_label, ha="center", va="bottom"), figure.bbox.width * 0.88, 10
    )
    figure.text(0.012, 0.51, picture.y_label, ha="left", va="center", rotation="vertical")
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _compact(value)))
    return axes


def scale_heights(axes: Axes, top: float, *, in_percent: bool) -> None:
    axes.set_ylim(0, top)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=not in_percent, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(
        FuncFormatter(lambda value, _: f"{value * 100:.3g}%" if in_percent else _compact(value))
    )
    axes.grid(axis="y")


def to_png(axes: Axes) -> bytes:
    canvas = axes.figure.canvas
    assert isinstance(canvas, FigureCanvasAgg)
    canvas.draw()  # type: ignore[no-untyped-call]
    pixels = canvas.buffer_rgba()  # type: ignore[no-untyped-call]
    image = Image.frombuffer("RGBA", canvas.get_width_height(), pixels).convert("RGB")
    png = io.BytesIO()
    image.save(png, "png", compress_level=1, compress_type=zlib.Z_RLE)
    return png.getvalue()


def fit_text(text: Text, room: float, smallest: int) -> None:
    """Shrink, then shorten, until it is at most `room` pixels wide."""
    text.set_text(words := one_line(text.get_text()))
    if (width := text.get_window_extent().width) > room:
        text.set_fontsize(max(smallest, int(2 * float(text.get_fontsize()) * room / width) / 2))
    while text.get_window_extent().width > room:
        text.set_text(words := shortened(words, int(len(words) * 0.9)))


def _compact(value: float) -> str:
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(size, 1e4) and value % (size / 100) == 0:
            return f"{value / size:g}{letter}"
    return f"{value:z,.0f}"
