"""HTML, cut into blocks."""

import itertools
import re
from collections.abc import Iterator

from lxml import etree

from bot.budget import spend
from bot.markdown import one_line
from bot.reading.documents import DEEPEST_DOCUMENT, check_parts, too_deep
from bot.reading.sheets import Row
from bot.reading.sizes import MOST_SMALL_SHEET_CELLS, check_cells, paced
from bot.tables.reading.markup import linked, with_footnotes_apart
from bot.tables.reading.model import Block, check_lines

Element = etree._Element

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PARAGRAPHS = ("p", "pre", "blockquote", "hr", "ol", "ul", "dl", "table", "section", "article")
_LINES = ("br", "div", "li", "dt", "dd", "tr", "td", "th")
_UNSEEN = ("head", "script", "style", "nav", "template", "noscript", "select")


def without_html(text: str) -> str:
    return _text(_parsed(f"<body>{text}")) if "<" in text or "&" in text else one_line(text)


def blocks_in_html(html: str) -> Iterator[Block]:
    titles, anchors, flow = list[str](), list[str](), list[str]()
    walk = etree.iterwalk(_parsed(html), ("start", "end"))
    for event, element in paced(walk):
        is_grid = element.tag == "table" and not element.xpath(".//table | self::*[count(.//td | .//th) < 2]")
        if event == "end":
            is_in_item = next(element.iterancestors("li"), None) is not None
            flow += ["\n\n" if element.tag in _PARAGRAPHS and not is_in_item else "", _flowing(element.tail)]
        elif is_grid or element.tag in _HEADINGS:
            yield _lines("".join(flow), titles, anchors)
            flow = []
            walk.skip_subtree()
            if is_grid:
                yield _grid(element, titles, anchors)
            else:
                titles, anchors = [_text(element)], [element.get("id", "")]
        else:
            flow += [
                _opening(element),
                element.text or "" if element.tag == "pre" else _flowing(element.text),
            ]
    yield _lines("".join(flow), titles, anchors)


def _parsed(html: str) -> Element:
    check_parts(tags := html.count("<") - html.count("</"))
    spend(tags * 2e-6 + len(html) * 3e-8)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(with_footnotes_apart(html).encode(errors="replace"), parser)
    if root is None:
        return etree.Element("html")
    # A little deeper, the parser stops without a word.
    if root.xpath(f"boolean({'/*' * (DEEPEST_DOCUMENT + 1)})"):
        raise too_deep()
    check_lines(sum(1 for _ in root.iter("li", "tr", "p", "br")))
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    for anchor in paced(root.iter("a")):
        if len(anchor) == 0 and anchor.get("href", "").startswith("#"):
            anchor.text = linked(anchor.text or "", anchor.get("href", ""))
    return root


def _flowing(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "")


def _opening(element: Element) -> str:
    """What the element puts before its text. A tab marks a list within a list."""
    lists = list(itertools.islice(element.iterancestors("ol", "ul"), 2))
    if element.tag == "li" and lists:
        number = element.get("value") or lists[0].get("start") or "1"
        if number.isdecimal():
            lists[0].set("start", str(int(number[:9]) + 1))
        return "\n" + "\t" * (len(lists) > 1) + (f"{number}. " if lists[0].tag == "ol" else "- ")
    if element.tag in _PARAGRAPHS or element.tag in _LINES:
        return " " if lists else "\n\n" if element.tag in _PARAGRAPHS else "\n"
    return ""


def _lines(text: str, titles: list[str], anchors: list[str]) -> Block:
    rows = [
        Row(number, ["", one_line(line)] if line.startswith("\t") else [one_line(line)])
        for number, line in enumerate(re.sub(r"\n(?: *\n)+", "\n\n", text).split("\n"), start=1)
        if one_line(line)
    ]
    return Block(rows, False, titles, anchors)


def _grid(table: Element, titles: list[str], anchors: list[str]) -> Block:
    """A cell that spans rows is repeated in each."""
    rows, cells_made = [], 0
    spanning: dict[int, tuple[str, int]] = {}  # by column: the text, and its last row
    for number, row in enumerate(paced(table.iter("tr")), start=1):
        cells = {place: text for place, (text, last) in spanning.items() if last >= number}
        free = (place for place in itertools.count() if place not in cells)
        for cell in row.iter("td", "th"):
            place, *beside = itertools.islice(free, _span(cell, "colspan"))
            cells[place] = _text(cell)
            spanning[place] = cells[place], number + _span(cell, "rowspan") - 1
            check_cells(cells_made + place + len(beside), MOST_SMALL_SHEET_CELLS)
        if width := max((place + 1 for place, text in cells.items() if text), default=0):
            check_cells(cells_made := cells_made + width, MOST_SMALL_SHEET_CELLS)
            rows.append(Row(number, [cells.get(place, "") for place in range(width)]))
    captions = list(map(_text, table.iter("caption")))
    is_headed = table.xpath("boolean(.//thead | (.//tr)[1][not(td)])")
    return Block(
        rows, True, [*captions, *titles], [table.get("id", ""), *anchors], lacks_header=not is_headed
    )


def _span(cell: Element, name: str) -> int:
    typed = cell.get(name, "").strip()
    return max(1, int(typed)) if typed.isdecimal() and len(typed) < 4 else 1


def _text(element: Element) -> str:
    for each in element.iterdescendants(*_PARAGRAPHS, *_LINES, *_HEADINGS):
        each.text, each.tail = f" {each.text or ''}", f" {each.tail or ''}"
    return one_line(etree.tostring(element, method="text", encoding="unicode", with_tail=False))
