"""Each cell of a printout is ruled off, under its column's label and beside its row's."""

from itertools import pairwise
from typing import get_args, get_type_hints

import numpy as np
import pytest

from bot.render.printouts import Grid, Printout
from tests.render.measuring import Area, bounds, measures, near, pages_of

each_format = pytest.mark.parametrize("kind", get_args(get_type_hints(Printout)["kind"]))


def named(pattern, rows, columns):
    return [[pattern.format(row, column) for column in range(columns)] for row in range(rows)]


def grid(rows, columns, **others):
    labels = {
        "column_labels": [f"C{each}" for each in range(columns)],
        "row_labels": [f"R{each}" for each in range(rows)],
    }
    return Grid(
        **{"heading": "HEAD", "corner": "DIE", "cells": named("{}-{}", rows, columns), **labels, **others}
    )


def printed(kind, *grids):
    return pages_of(Printout(name="", title="TITLE", subtitle="SUB", grids=grids, footnote="FOOT", kind=kind))


def box(page, text):
    return page.patch_round(page.find(text))


def labels_of(page, cell):
    """The nearest label of a row to its left, and of a column above it. Their boxes must line up with it."""
    labels = [word for word in page.words if word.text[0] in "RC"]
    beside = [word for word in labels if cell._replace(left=0).holds(word.area)]
    above = [word for word in labels if cell._replace(top=0).holds(word.area)]
    row, column = max(beside, key=lambda word: word.area.x), max(above, key=lambda word: word.area.y)
    side, head = page.patch_round(row.area), page.patch_round(column.area)
    assert cell == near((head.left, side.top, head.right, side.bottom))
    return row.text, column.text


@measures(Printout)
@each_format
@pytest.mark.parametrize(("rows", "columns"), [(4, 3), (27, 2), (2, 22)], ids=["plain", "folded", "cut"])
def test_each_cell_lines_up_with_its_labels(kind, rows, columns):
    (page,) = printed(kind, grid(rows, columns))
    for row, column in np.ndindex(rows, columns):
        cell, word = box(page, f"{row}-{column}"), page.find(f"{row}-{column}")
        assert page.texts_in(cell) == [f"{row}-{column}"]
        assert (word.x, word.y) == near((cell.x, cell.y), 4)
        assert labels_of(page, cell) == (f"R{row}", f"C{column}")
    assert (len(page.all("DIE")) == 1) == (rows == 4)  # each panel has a corner


@measures(Printout)
@each_format
def test_a_page_reads_downward_and_leaves_out_empty_rows(kind):
    cells = [["A", "B"], ["", ""], ["", "D"]]
    (page,) = printed(kind, grid(3, 2, cells=cells, across="ACROSS"))
    order = [page.find(text) for text in ("TITLE", "SUB", "HEAD", "ACROSS", "C1", "B", "D", "FOOT")]
    assert all(upper.bottom < lower.top for upper, lower in pairwise(order))
    assert page.find("C0").x < page.find("ACROSS").x < page.find("C1").x
    assert labels_of(page, box(page, "D")) == ("R2", "C1")
    assert not page.all("R1")


@measures(Printout)
@each_format
def test_small_print_follows_the_figure_in_its_cell(kind):
    (page,) = printed(kind, grid(3, 2, small_print=named("{}.{}", 3, 2)))
    for row, column in np.ndindex(3, 2):
        texts = [f"{row}-{column}", f"{row}.{column}"]
        figure, small = map(page.find, texts)
        assert page.texts_in(box(page, texts[0])) == texts
        assert figure.right < small.left and small.height < figure.height


@measures(Printout)
@each_format
def test_cells_share_a_tint_only_if_they_share_its_number(kind):
    tints, column_tints = [[0, 1, 2], [3, 0, 4], [1, 5, 5]], [2, 0, 3]
    (page,) = printed(kind, grid(3, 3, tints=tints, column_tints=column_tints))
    numbers = {f"{row}-{column}": tint for (row, column), tint in np.ndenumerate(tints)}
    numbers |= {f"C{column}": tint for column, tint in enumerate(column_tints)}
    pairs = {(tint, page.colour_at(page.find(text).x, page.find(text).y)) for text, tint in numbers.items()}
    assert len(pairs) == len({colour for _, colour in pairs}) == 6


@measures(Printout)
def test_a_long_pdf_goes_on_in_order_within_the_margins_of_each_sheet():
    pages, rows = printed("pdf", grid(55, 7, cells=named("{}-{}00", 55, 7))), []
    assert len(pages) > 1
    for number, page in enumerate(pages, start=1):
        margin = page.area.width / 25  # a third of an inch, which printers cannot reach
        printable = Area(margin, margin, page.area.right - margin, page.area.bottom - margin)
        assert printable.holds(bounds((page.pixels < 255).any(axis=2)))
        assert all(printable.holds(word.area) for word in page.words)
        assert {"TITLE", "HEAD", "FOOT", f"Page {number} of {len(pages)}"} <= set(page.texts_in(printable))
        for word in sorted(page.words, key=lambda word: word.area.y):
            if word.text.endswith("-600"):
                rows.append(int(word.text.partition("-")[0]))
                assert labels_of(page, page.patch_round(word.area)) == (f"R{rows[-1]}", "C6")
    assert rows == list(range(55))
