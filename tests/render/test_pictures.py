import io
import re
import zlib
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from PIL import Image, ImageColor

from bot.render import render
from bot.render.canvas import BLUE, BOTTOM, INK, LEFT, ORANGE, PAPER, RIGHT
from bot.render.charts import BarChart, Series
from bot.render.lettering import Font, fitted, font_properties, text_width
from bot.render.png import encode_png
from bot.render.surfaces import PngSurface
from tests.render.samples import sample, titles


def pixels_of(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


def where(png, colour):
    return (pixels_of(png) == ImageColor.getrgb(colour)).all(axis=2)


def cropped_ink(darkness):
    image = Image.fromarray(darkness)
    return np.asarray(image.crop(image.getbbox()), float)


def written(text, how="write"):
    surface = PngSurface(600, 600, units_per_inch=100, dpi=100, paper="white")
    getattr(surface, how)(300, 300, text, Font(15), "black")
    return cropped_ink(255 - pixels_of(surface.finish())[..., 0])


@pytest.mark.parametrize("count", [3, 300], ids=["apart", "touching"])
def test_bars_are_as_tall_as_their_values(count):
    heights = np.repeat([0.1, 0.4, 0.2], count // 3)
    positions = np.arange(count)
    png = render(
        BarChart(**titles(""), positions=positions, heights=heights, marked=positions[heights == 0.2])
    )
    first, second, third = (LEFT + (RIGHT - LEFT) * sixths // 6 for sixths in (1, 3, 5))
    blue, orange = where(png, BLUE).sum(axis=0), where(png, ORANGE).sum(axis=0)
    assert blue[second] > 250
    assert (blue[first], orange[third]) == pytest.approx((blue[second] / 4, blue[second] / 2), abs=2)
    assert blue[third] == orange[second] == 0


@pytest.mark.parametrize(
    "text", ["Today 19 hits, 20.25%", "AVAVAVAV", "_$x^2$ \\alpha", "שלום 12", "سلام", "😀 x"]
)
def test_text_looks_as_matplotlib_would_draw_it_whole(text):
    renderer = RendererAgg(600, 100, 100)
    renderer.draw_text(renderer.new_gc(), 20, 60, text, font_properties(Font(15)), 0)
    whole, ours = cropped_ink(np.asarray(renderer.buffer_rgba())[..., 3]), written(text)
    assert ours.shape == pytest.approx(whole.shape, rel=0.04, abs=1)
    assert ours.sum() == pytest.approx(whole.sum(), rel=0.03)
    if not text.isascii():
        assert ours.sum(axis=0) == pytest.approx(whole.sum(axis=0), abs=20)


def test_upward_text_is_the_same_text_turned():
    assert np.array_equal(written("Chance per 4", "write_upward"), np.rot90(written("Chance per 4")))


def test_long_text_shrinks_and_then_is_shortened():
    font = Font(18)
    room = text_width("d6 + " * 10, font)
    assert fitted("d6\n+ d6", font, room, 12) == ("d6 + d6", font)
    assert fitted("d6 + " * 12 + "1", font, room, 12) == ("d6 + " * 12 + "1", Font(14.5))
    text, smallest = fitted("d6 + " * 99, font, room, 12)
    assert (text[-1], smallest) == ("…", Font(12))
    assert 0.85 * room < text_width(text, smallest) <= room


def test_a_crowded_legend_stays_inside_the_picture():
    chart = sample("series")
    png = render(replace(chart, series=[Series("W" * 14, chart.series[0].heights)] * 3))
    assert where(png, PAPER)[: BOTTOM - 5, RIGHT + 2 :].all()


def test_a_legend_shows_a_label_that_starts_with_an_underscore():
    chart = sample("timeline")
    short, long = (where(render(replace(chart, events={name: [9]})), INK).sum() for name in ("_", "_MMMM"))
    assert long > short


def test_a_pdf_holds_its_cells_as_text():
    streams = re.findall(rb"stream\n(.*?)\nendstream", render(sample("pdf")), re.DOTALL)
    shown = b"".join(re.findall(rb"\((.*?)\)", zlib.decompress(streams[0])))
    assert b"55.10" in shown


@pytest.mark.parametrize(("flat_colours", "mode"), [(100, "P"), (300, "RGB")])
def test_a_png_keeps_flat_colours_exact_and_edges_close(flat_colours, mode):
    random = np.random.default_rng(1)
    picture = np.full((flat_colours, 40, 4), 255, np.uint8)
    picture[:, :20, :3] = random.integers(0, 256, (flat_colours, 1, 3))
    picture[:, 20:, :3] = random.integers(0, 64, (flat_colours, 20, 3))
    png = encode_png(picture.view(np.uint32)[..., 0])
    error = abs(pixels_of(png).astype(int) - picture[..., :3])
    assert Image.open(io.BytesIO(png)).mode == mode
    assert error[:, :20].max() == 0
    assert error.max() < 16
