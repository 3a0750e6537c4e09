"""The fairness report, in a player's words. It never calls a die fair: it says what is ruled out."""

import math
from collections.abc import Sequence

import numpy as np

from bot.fairness.assessment import LEAST_ROLLS_PER_FACE, Assessment, Shares, assess, odd_one_out
from bot.fairness.chi_square import Fit
from bot.fairness.die_store import Contributor
from bot.fairness.evidence import DECISIVE_EVIDENCE, ERROR_RATE, LOG_DECISIVE, SOME_EVIDENCE
from bot.fairness.reading.batches import Faces
from bot.fairness.report_charts import evidence_figure, report_charts
from bot.fairness.trail import Trail
from bot.markdown import escaped, shortened
from bot.render.text import PHONE_WIDTH, counted, figure, lines, listed, percent, span, table, uncertain
from bot.reply import Reply

_FACES_NAMED = 3
_PEOPLE_NAMED = 5
_MOST_SIDES_LISTED = 30
_MOST_PLACES_IN_TABLE = 3  # more would not fit a phone
_MOST_PLACES_OF_A_MULTIPLE = 6
_READS_AS_EVEN = 0.015  # a multiple that is this near to 1×
_UNNOTICED = 0.01  # a change in a chance to hit
_LARGEST_MULTIPLE_NAMED = 20  # the bound on a rare result says little


def report_on(
    name: str,
    faces: Faces,
    counts: Sequence[int],
    trail: Trail,
    people: Sequence[Contributor],
    left_out: int = 0,
    note: str | None = None,
) -> Reply:
    if not any(counts):
        return Reply(
            f"**Too few rolls to judge**: {escaped(name)} has none yet",
            {
                "total": 0,
                "counts": counts,
                "chi_square": None,
                "p_value": None,
                "verdict": "too_few",
                "strength": "none",
                "log_evidence": 0.0,
                "mean": None,
                "off_faces": [],
                "contributors": [],
                "odd_contributor": None,
                "left_out": 0,
            },
        )
    found, odd = assess(counts, faces.chances), odd_one_out([each.counts for each in people], faces.chances)
    return Reply(
        lines(
            f"**{found.headline}**: {escaped(name)}, {counted(found.total, 'roll')}",
            note,
            *_findings(found, faces),
            _counts_block(found, faces) if faces.sides <= _MOST_SIDES_LISTED else None,
            _contributors(people, odd),
            f"Evidence of bias: {evidence_figure(found)} ({SOME_EVIDENCE} is some, {DECISIVE_EVIDENCE} is decisive)."
            f" {chi_square_in_words(found.chi_square)}.",
            *_footnotes(found, trail),
        ),
        data={
            "total": found.total,
            "counts": list(counts),
            "chi_square": found.chi_square.statistic,
            "p_value": found.chi_square.p_value,
            "verdict": found.verdict,
            "strength": found.strength,
            "log_evidence": found.log_evidence,
            "mean": found.means(_values(faces))[0],
            "off_faces": [faces.value(place + 1) for place in found.faces.off],
            "contributors": [{"name": each.name, "rolls": sum(each.counts)} for each in people],
            "odd_contributor": None if odd is None else people[odd].name,
            "left_out": left_out,
        },
        charts=report_charts(name, faces, found, trail),
    )


def chi_square_in_words(fit: Fit) -> str:
    p = "< 0.0001" if uncertain(fit.p_value) < 0.0001 else f"= {fit.p_value:.2g}"
    p = "> 0.99" if p == "= 1" else p
    return f"Chi-square {fit.statistic:,.2f} on {fit.freedom} df, p {p}{' (simulated)' if fit.is_simulated else ''}"


def _findings(found: Assessment, faces: Faces) -> list[str]:
    findings = []
    if found.strength == "decisive":
        findings = [*_what_is_off(found, faces), f"At the table, {_effect(found, faces)}"]
    elif found.strength == "some":
        findings = [
            "That is not proof yet: the verdict allows for every kind of bias, and for looking often. Keep rolling.",
            f"If it is real, {_effect(found, faces)}",
        ]
    if found.verdict == "too_few":
        needed = LEAST_ROLLS_PER_FACE * faces.sides - found.total
        plan = "" if faces.expected else " `/fairness plan` tells how many expose a bias."
        return [*findings, f"Log {needed:,} more for a first verdict.{plan}"]
    return [*findings, _ruled_out(found, faces), _rates_table(found, faces)]


def _what_is_off(found: Assessment, faces: Faces) -> list[str]:
    def share(place: int) -> str:
        seen, even, lowest, highest = (float(each[place]) for each in found.faces)
        multiple = _multiple(seen / even, lowest / even, highest / even)
        return f"{faces.label(place + 1)} came up {percent(seen)} of the time, {multiple}."

    if off := found.faces.off:
        others = [faces.label(place + 1) for place in off[_FACES_NAMED:]]
        more = listed(others) if 0 < len(others) <= 12 else f"{len(others)} more"
        named = [f"{'Result' if faces.expected else 'Face'} {share(place)}" for place in off[:_FACES_NAMED]]
        return [*named, f"Also off: {more}."] if others else named
    if found.to_hit.off:
        way = "often" if _gap(found) > 0 else "seldom"
        return [f"It rolls {_need(faces, found.telling_need)} too {way}, though no one face is proven off."]
    most = int(np.argmax(found.faces.seen / found.faces.even))
    return [
        f"The rolls as a whole are too uneven, though no one face is proven off. Most often: {share(most)}"
    ]


def _multiple(seen: float, least: float, most: float) -> str:
    """A bound that only just excludes 1× would read as 1×, so it is put in words."""
    places = _places_of_multiples(least, most)
    is_off = not least <= 1 <= most
    while is_off and round(seen, places) == 1 and places < _MOST_PLACES_OF_A_MULTIPLE:
        places += 1
    scale = 10**places
    low, high = math.floor(least * scale) / scale, math.ceil(most * scale) / scale
    if least > 1 and low < 1 + _READS_AS_EVEN:
        bounds = f"more than its share, and at most {figure(high, places)}×"
    elif most < 1 and high > 1 - _READS_AS_EVEN:
        bounds = f"less than its share, and at least {figure(low, places)}×"
    else:
        bounds = f"{figure(low, places)}× to {figure(high, places)}×"
    return f"{figure(seen, places)}× its share (95% sure: {bounds})"


def _gap(found: Assessment) -> float:
    return float((found.to_hit.seen - found.to_hit.even)[found.telling_need])


def _effect(found: Assessment, faces: Faces) -> str:
    place, gap = found.telling_need, _gap(found)
    seen, even = (f"{each[place]:.{_decimals(abs(gap))}%}" for each in found.to_hit[:2])
    size = (
        f"That changes 1 such roll in {round(1 / abs(gap)):,}"
        if abs(gap) < 0.5
        else "That changes most such rolls"
    )
    if found.to_hit.widest_change < _UNNOTICED:
        size += ": too little to notice in play"
    elif not faces.expected:
        size += f", like {'+' if gap > 0 else '−'}{figure(abs(gap) * faces.sides, 1)} on the die"
    return f"it matters most for rolling {_need(faces, place)}: {seen}, not {even}. {size}."


def _decimals(gap: float) -> int:
    """Enough for a percentage to show two digits of that gap."""
    return max(1, -1 - math.floor(math.log10(gap)))


def _need(faces: Faces, place: int) -> str:
    if place + 2 == faces.sides:
        return faces.label(place + 2)
    return f"{faces.label(place + 2)}+"


def _places_of_multiples(least: float, most: float) -> int:
    return 3 if most - least < 0.1 else 2


def _outward(least: float, most: float, due: float, choices: range) -> tuple[float, float, int]:
    """Bounds rounded outward, and to how many places: the fewest at which they still exclude what they did.

    If none is enough, the nearer bound stops one step short of what is due.
    """
    for places in choices:
        scale = 10**places
        low, high, shown_due = math.floor(least * scale), math.ceil(most * scale), round(due * scale)
        if least <= due <= most or not low <= shown_due <= high:
            return low / scale, high / scale, places
    if least > due:
        low = shown_due + 1
        high = max(low, high)
    else:
        high = shown_due - 1
        low = min(low, high)
    return low / scale, high / scale, places


def _values(faces: Faces) -> list[int]:
    return list(map(faces.value, range(1, faces.sides + 1)))


def _ruled_out(found: Assessment, faces: Faces) -> str:
    _, fair, lowest, highest = found.faces
    least, most = float((lowest / fair).min()), float((highest / fair).max())
    places = _places_of_multiples(least, most)
    least, most, _ = _outward(least, most, 1, range(places, places + 1))
    is_telling = most < min(_LARGEST_MULTIPLE_NAMED, 1 / found.faces.even.min() - 1e-9)
    limits = [f"over {figure(most, 3)}×"] if is_telling else []
    if least > 0:
        limits.append(f"under {figure(least, 3)}×")
    any_face = f"any face coming up {listed(limits, 'or')} its share; " if limits else ""
    change = math.ceil(1000 * found.to_hit.widest_change) / 1000
    like = (
        ""
        if faces.expected or found.strength != "none"
        else f", like ±{figure(change * faces.sides, 1)} on the die"
    )
    return f"Ruled out (95% sure): {any_face}any chance to hit off by over {counted(100 * change, 'point')}{like}."


def _rates_table(found: Assessment, faces: Faces) -> str:
    decimals = min(2, _decimals(found.to_hit.widest_change))

    def row(label: str, figures: Sequence[float], fewest_places: int, unit: str) -> tuple[str, ...]:
        seen, due, least, most = figures
        least, most, places = _outward(least, most, due, range(fewest_places, _MOST_PLACES_IN_TABLE + 1))
        bounds = span(f"{least:z.{places}f}", f"{most:z.{places}f}")
        return label, f"{seen:z.{places}f}{unit}", f"{due:z.{places}f}{unit}", f"{bounds}{unit}"

    def share_row(label: str, shares: Shares, place: int) -> tuple[str, ...]:
        return row(label, [100 * float(each[place]) for each in shares], decimals, "%")

    rows = [
        row("Mean", found.means(_values(faces)), 2, ""),
        *(share_row(faces.label(face), found.faces, face - 1) for face in (1, faces.sides)),
    ]
    place = found.telling_need
    if found.strength == "none":
        place = int(np.abs(found.to_hit.even - 0.5).argmin())
    if place + 2 < faces.sides:
        rows.append(share_row(_need(faces, place), found.to_hit, place))
    return table(("", "Seen", "Due" if faces.expected else "Even", "95% sure"), rows, "<")


def _counts_block(found: Assessment, faces: Faces) -> str:
    face_width, count_width = max(map(len, map(faces.label, (1, faces.sides)))), len(str(max(found.counts)))
    cells = [
        f"{faces.label(face):>{face_width}}:{count:<{count_width}}"
        for face, count in enumerate(found.counts, start=1)
    ]
    across = min(5, (PHONE_WIDTH + 2) // (len(cells[0]) + 2)) if len(cells) != 6 else 3
    rows = ("  ".join(cells[start : start + across]).rstrip() for start in range(0, len(cells), across))
    even = "" if faces.expected else f" (even: {figure(found.total / len(cells))} each)"
    return lines("```", f"Face:times seen{even}", *rows, "```")


def _contributors(people: Sequence[Contributor], odd: int | None) -> str | None:
    if not people:
        return None
    names = [escaped(shortened(each.name, 20)) for each in people]
    shown = [
        f"{name} ({sum(each.counts):,})" for name, each in zip(names[:_PEOPLE_NAMED], people, strict=False)
    ]
    if len(people) > _PEOPLE_NAMED:
        shown.append(f"{len(people) - _PEOPLE_NAMED:,} more")
    if odd is None:
        return f"Logged by {listed(shown)}."
    rest = f"those from {names[1 - odd]}" if len(people) == 2 else "the rest"
    return (
        f"Logged by {listed(shown)}.\n**The rolls from {names[odd]} disagree with {rest}.**"
        " Another die, or a slip in typing? `/fairness history` lists the batches."
    )


def _footnotes(found: Assessment, trail: Trail) -> list[str]:
    alarmed = found.chi_square.p_value < ERROR_RATE
    if found.verdict == "biased":
        return [] if alarmed else ["-# Chi-square misses this: it looks for every kind of bias at once."]
    notes = []
    if peaks := [total for total, evidence in trail if evidence >= LOG_DECISIVE]:
        notes.append(f"-# The evidence was decisive at {counted(peaks[-1], 'roll')}, and has fallen since.")
    if alarmed:
        notes.append(
            "-# Chi-square alone would call this biased, but it accuses many sound dice when checked"
            " again and again. The verdict allows for that."
        )
    return notes
