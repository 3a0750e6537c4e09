"""The files and texts, within the limits on size, that cost their readers the most time or memory."""

import io
import itertools
import json
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

from bot.reading.uploads import MEGABYTE

_LONGEST_OPTION = 6000
_SMALL, _LARGE = 2 * MEGABYTE, 8 * MEGABYTE
_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONSHIPS = f"{_SCHEMAS}/officeDocument/2006/relationships"


def _text(pieces: Iterable[str]) -> str:
    return "".join(itertools.islice(pieces, _LONGEST_OPTION))[:_LONGEST_OPTION]


WORST_TEXTS: list[str] = [
    *(
        _text(itertools.repeat(run))
        for run in ("1", "⑳", "ﷺ", "㌖", "⑴", "½", "1m", "a,", "1, ", "*a ", "1\n")
    ),
    _text(itertools.repeat("\u0f73")),  # two combining marks, which normalising must sort
    _text(itertools.repeat("\u0301\u0316")),
    _text(f"{number}m" for number in itertools.count(1)),
    _text(f"1/{number}m" for number in itertools.count(1000)),
    _text(itertools.chain(["to 1"], itertools.repeat("ﷺ"))),
    _text(itertools.chain(["\0"], itertools.repeat("ﷺ"))),
]


def worst_files() -> Iterator[tuple[str, str, bytes]]:
    """Each one's command, name and content."""
    yield "crt fit", "tiny-rows.csv", _filled(_SMALL, "1\n", head="\t|;,\n")
    yield "crt fit", "empty-rows.csv", _filled(_SMALL, "\n", head="d2,A\t|;\n1,0\n2,1\n")
    yield "crt fit", "wide-rows.csv", ("x," * 99 + "x\n").encode() * 1990
    yield "crt fit", "dice-heading.csv", _filled(MEGABYTE, "+1", head="d2 d6") + b"x\n1 0\n2 1"
    yield "table import", "open-emphasis.txt", b"1-2 Rats\n" + _filled(_SMALL - 10, "*a " * 300 + "\n")
    yield "table import", "form-feeds.txt", _filled(_SMALL, "1\f" * 1000 + "\n")
    yield "table import", "ligatures.txt", _filled(_SMALL, "ﷺ" * 1000 + "\n")
    yield "table import", "combining-marks.txt", _filled(MEGABYTE, "\u0301\u0316", head="Rats\na")
    yield "table import", "side-by-side.csv", b"1,a," * 40_000 + b"\n2,b" * 2900
    yield (
        "table import",
        "listed-faces.txt",
        "".join(f"{n} a {'1, ' * 320}2 b\n" for n in range(1, 1000)).encode(),
    )
    yield (
        "table import",
        "bars.md",
        _filled(MEGABYTE, "|a" * 999 + "|\n" + "|-" * 999 + "|\n" + "|1|\n" * 60 + "\n")[:66_000],
    )
    yield "table import", "many-tables.md", b"# a\n1 b\n2 c\n" * 9999
    yield "table import", "prose.md", _filled(_SMALL, "[*a_ <b `" * 1000 + "\n\n")
    yield "table import", "nested.md", _filled(_SMALL, "- " * 50 + "a\n")
    yield "table import", "many-tags.html", b"<table>" + b"<tr><td>1<td>a" * 30_000
    yield "table import", "many-items.html", b"<ol>" * 190 + b"<li>a" * 30_000
    yield "table import", "many-parts.yaml", b"- [a, b]\n" * 49_000
    yield "table import", "many-parts.json", _filled(_SMALL, '"ab",', head='[{"a":1},') + b"1]"
    yield "table import", "merged.xlsx", _merged_workbook()
    yield "fairness log", "empty-rows.csv", _filled(_LARGE, "\n", head="roll,note\n1,a\n2,b\n")
    yield "fairness log", "only-commas.csv", _filled(_LARGE, ",\n", head="roll,note\n1,a\n2,b\n")
    yield "fairness log", "carriage-returns.txt", _filled(_LARGE, "\r", head="1\n2\n")
    yield "fairness log", "comments.txt", _filled(_LARGE, "#a\n", head="1\n2\n")
    yield "fairness log", "words.txt", _filled(_LARGE, "ab\n", head="🎲\n")
    yield "fairness log", "tiny-cells.csv", _filled(_LARGE, "1," * 99 + "1\n")
    yield "fairness log", "giant-lines.txt", _filled(_LARGE, "1 " + "яя " * 300_000 + "\n", head="🎲\n")
    yield "fairness log", "emoji-diary.csv", _diary()
    yield "fairness log", "largest.xlsx", _workbook("<row><c><v>1</v></c><c><v>2</v></c></row>" * 249_000)
    yield "fairness log", "full-span.xlsx", _workbook(f"<row>{'<c><v>1</v></c>' * 8}</row>" * 249_000)
    yield "fairness log", "many-sheets.xlsx", _workbook('<row><c r="B999999"><v>1</v></c></row>', sheets=500)
    yield "fairness log", "many-strings.xlsx", _workbook("", strings="<si><t>a</t></si>" * 3_400_000)
    yield (
        "fairness log",
        "one-string-often.xlsx",
        _workbook('<row><c t="s"><v>0</v></c></row>' * 10_000, strings=f"<si><t>{'a' * 32_000}</t></si>"),
    )
    yield from (("campaign import", name, content) for name, content in _campaigns())
    yield from (("calendar import", name, content) for name, content in _calendars())


def _campaigns() -> Iterator[tuple[str, bytes]]:
    """Each is past a limit. Those called `last-` are sound up to the last thing that is read."""
    step = {"action": "", "before": {}}
    yield "empty-steps.json", _campaign(history=[step] * 230_000)
    yield "bare-numbers.json", _campaign(zones=[0] * 19_000_000)
    yield "escapes.json", _campaign(zones=["\\" * 19_000_000])
    yield "giant-name.json", _campaign(zones=[{"name": "a" * 39 * MEGABYTE + "🎲", "rate": {"mean": "1"}}])
    yield "many-rows.json", _campaign(tables=[_table("T", 170_000)])
    yield (
        "last-table.json",
        _campaign(tables=[*(_table(f"T{n}", 1000) for n in range(40)), _table("Z", 1001)]),
    )
    month = {"name": "A", "days": 1, "leaps": [{"days": 1, "terms": [{"every": 1}] * 690_000}]}
    yield "leap-terms.json", _campaign(history=[_step_back_to([month])])
    steps = [_step_back_to(_leap_months(f"M{n}-", 60)) for n in range(499)]
    yield "last-calendar.json", _campaign(history=[_step_back_to(_leap_months("M", 61)), *steps])
    log = [{"number": n, "minute": 0, "zone": "", "text": "a" * 3999 + "🎲"} for n in range(1, 10_000)]
    yield (
        "last-encounter.json",
        _campaign(encounters=[*log, {**log[0], "number": 10_000, "text": "a" * 4001}]),
    )
    entries = [
        {"kind": kind, "number": number, "minute": 0, "text": "a" * 850 + "🎲", "is_public": True}
        for kind in ("event", "notice", "reveal", "outcome", "note")
        for number in range(1, 10_001)
    ]
    yield "last-note.json", _campaign(journal=entries[:42_001])
    yield "utf-16.json", _campaign(encounters=log[:2500] * 2 + [0] * 5001).decode().encode("utf-16")


def _campaign(**parts: Any) -> bytes:
    journey = {"seed": "A" * 43 + "=", "encounters_met": 10_000, "events_met": 10_000}
    empty: dict[str, Any] = {"zones": [], "tables": [], "encounters": [], "history": []}
    return _json({"format": "sojourn-campaign", "version": 2, "journey": journey, **empty, **parts})


def _table(name: str, rows: int) -> dict[str, Any]:
    listed = [{"low": n, "high": n, "text": f"{n % 100 + 1}d6"} for n in range(1, rows + 1)]
    return {"name": name, "die": f"d{rows}", "rows": listed}


def _leap_months(prefix: str, count: int) -> list[dict[str, Any]]:
    leap = {"days": 1, "terms": [{"every": every} for every in (10_000, 625, 400, 100, 16, 8, 4, 2)]}
    return [{"name": f"{prefix}{n}", "days": 30, "leaps": [leap]} for n in range(count)]


def _step_back_to(months: list[dict[str, Any]]) -> dict[str, Any]:
    reversal = {"changes_almanac": True, "almanac": {"months": months}}
    return {"action": "", "before": {"seed": "A" * 43 + "="}, "reversal": reversal}


def _calendars() -> Iterator[tuple[str, bytes]]:
    own = {"format": "sojourn-calendar", "version": 1, "today": [1, 0, 1]}
    yield "own-months.json", _json({**own, "calendar": {"months": [{"name": "A", "days": 1}] * 90_000}})
    yield (
        "own-giant-name.json",
        _json({**own, "calendar": {"months": [{"name": "ﷺ\x7f" * 1_000_000, "days": 0}]}}),
    )
    donjon = {"months": ["A"], "month_len": [30]}
    yield "donjon-months.json", _json({**donjon, "months": ["a"] * 1_000_000})
    yield "donjon-weekdays.json", _json({**donjon, "weekdays": [""] * 1_300_000})
    yield "donjon-moons.json", _json({**donjon, "moons": [""] * 1_300_000})
    yield "donjon-notes.json", _json({**donjon, "notes": {f"{n}-1-1": "" for n in range(250_000)}})
    simple = {"months": [{"name": "A", "numberOfDays": 30}]}
    yield "simple-seasons.json", _json({"calendar": {**simple, "seasons": [{}] * 199_000}})
    yield "simple-calendars.json", _json({"calendars": [{"months": []}] * 99_000})
    span, leap_day = {"name": "A", "length": 30}, {"timespan": 0, "interval": 4}
    yield "fantasy-leap-days.json", _fantasy([span] * 70_000, [leap_day] * 70_000)
    yield "fantasy-leap-rule.json", _fantasy([span], [{**leap_day, "interval": "4," * 2_000_000 + "4"}])
    yield "fantasy-events.json", _fantasy([span], [], events=[{}] * 199_000)


def _fantasy(months: list[Any], leap_days: list[Any], **parts: Any) -> bytes:
    static = {"year_data": {"timespans": months, "leap_days": leap_days}}
    return _json({"static_data": static, "dynamic_data": {"year": 1, "timespan": 0, "day": 1}, **parts})


def _json(content: object) -> bytes:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode()


def _filled(size: int, run: str, head: str = "") -> bytes:
    start, unit = head.encode(), run.encode()
    return start + unit * ((size - len(start)) // len(unit))


def _diary() -> bytes:
    """As many rolls as a file may have, with two cells beside each that never repeat."""
    rows = (f"{n},2026-01-01 {n:012},{n * n % 6 + 1}\n" for n in range(1, 250_000))
    return ("no,when 🎲,roll\n" + "".join(rows)).encode()


def _merged_workbook() -> bytes:
    rows = "".join(f"<row><c><v>{n}</v></c><c><v>{n}</v></c></row>" for n in range(1, 1001))
    merges = '<mergeCell ref="B1:B1000"/>' * 150_000
    return _workbook(rows, after=f"<mergeCells>{merges}</mergeCells>")


def _workbook(rows: str, *, strings: str = "", after: str = "", sheets: int = 1) -> bytes:
    """Written as XML, since no library would write these. Every sheet shows the same rows."""
    names = "".join(f'<sheet name="S{n}" sheetId="{n}" r:id="sheet"/>' for n in range(1, sheets + 1))
    parts = {
        "_rels/.rels": _relationship("book", "officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{_RELATIONSHIPS}"><sheets>{names}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _relationship("sheet", "worksheet", "worksheets/sheet1.xml"),
        "xl/sharedStrings.xml": f"<sst>{strings}</sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData>{after}</worksheet>",
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as package:
        for name, xml in parts.items():
            package.writestr(name, xml)
    return content.getvalue()


def _relationship(name: str, kind: str, target: str) -> str:
    link = f'<Relationship Id="{name}" Type="{_RELATIONSHIPS}/{kind}" Target="{target}"/>'
    return f"<Relationships>{link}</Relationships>"
