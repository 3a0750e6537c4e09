"""The fairness report, in a player's words. It never calls a die fair: it says what is ruled out."""

import math

import numpy as np

from bot.markdown import escaped, shortened
from bot.probability.fairness import (
    DECISIVE_EVIDENCE,
    ERROR_RATE,
    LEAST_ROLLS_PER_FACE,
    Assessment,
    fair_band,
)
from bot.render.charts import Band, BarChart
from bot.render.text import PHONE_WIDTH, counted, figure, lines, listed, percent, uncertain
from bot.reply import Reply

_HEADLINES = {"too_few": "Too few rolls to judge", "no_evidence": "No evidence of bias", "biased": "Biased"}
_FACES_NAMED = 3


def report_on(name: str, found: Assessment) -> Reply:
    return Reply(
        lines(
            f"**{_HEADLINES[found.verdict]}**: {escaped(name)}, {counted(found.total, 'roll')}",
            *_size_of_bias(found),
            _counts_block(found),
            _statistics(found),
            _disagreement(found),
        ),
        data={
            "total": found.total,
            "counts": list(found.counts),
            "chi_square": found.chi_square,
            "p_value": found.p_value,
            "verdict": found.verdict,
        },
        charts=[_counts_chart(name, found)],
    )


def _size_of_bias(found: Assessment) -> list[str]:
    sides = len(found.counts)
    if found.verdict == "too_few":
        needed = LEAST_ROLLS_PER_FACE * sides
        return [f"Log {needed - found.total:,} more for a first verdict; a subtle bias takes thousands."]
    mean = sum(face * count for face, count in enumerate(found.counts, start=1)) / found.total
    return [
        *(_odd_faces(found) if found.verdict == "biased" else [_ruled_out(found)]),
        f"Its mean is {mean:.2f}, against {(sides + 1) / 2:.2f} for an even die.",
    ]


def _bounds(found: Assessment, faces: slice) -> tuple[float, float]:
    """As multiples of an even share, rounded outward."""
    scale = 100 * len(found.counts)
    least, most = found.lowest[faces].min(), found.highest[faces].max()
    return math.floor(least * scale) / 100, math.ceil(most * scale) / 100


def _ruled_out(found: Assessment) -> str:
    least, most = _bounds(found, slice(None))
    limits = [f"over {figure(most)}×"] * (most < len(found.counts)) + [f"under {figure(least)}×"] * (
        least > 0
    )
    return f"Ruled out (95% sure): any face coming up {listed(limits, 'or')} its share."


def _off_faces(found: Assessment) -> list[int]:
    """Faces whose own interval excludes an even share, the furthest off first."""
    sides = len(found.counts)
    off = np.flatnonzero((found.lowest > 1 / sides) | (found.highest < 1 / sides)) + 1
    return sorted(off.tolist(), key=lambda face: -abs(found.counts[face - 1] - found.total / sides))


def _odd_faces(found: Assessment) -> list[str]:
    def share(face: int) -> str:
        seen, even = found.counts[face - 1] / found.total, 1 / len(found.counts)
        least, most = _bounds(found, slice(face - 1, face))
        return (
            f"{face} came up {percent(seen)} of the time, {figure(seen / even)}× its share"
            f" (95% sure: {figure(least)}× to {figure(most)}×)."
        )

    if off := _off_faces(found):
        more = len(off) - _FACES_NAMED
        return [
            *(f"Face {share(face)}" for face in off[:_FACES_NAMED]),
            *[f"And {more} more are off."] * (more > 0),
        ]
    furthest = int(np.abs(np.array(found.counts) - found.total / len(found.counts)).argmax()) + 1
    return [f"The faces are uneven as a whole. The furthest off: {share(furthest)}"]


def _counts_block(found: Assessment) -> str:
    face_width, count_width = len(str(len(found.counts))), len(str(max(found.counts)))
    cells = [
        f"{face:>{face_width}}:{count:<{count_width}}" for face, count in enumerate(found.counts, start=1)
    ]
    across = min(5, (PHONE_WIDTH + 2) // (len(cells[0]) + 2)) if len(cells) != 6 else 3
    rows = ("  ".join(cells[start : start + across]).rstrip() for start in range(0, len(cells), across))
    return lines("```", f"face:count (even: {figure(found.total / len(cells), 1)} each)", *rows, "```")


def _statistics(found: Assessment) -> str:
    huge = found.log_evidence > math.log(1e6)
    evidence = (
        "over 1,000,000" if huge else figure(max(0.01, math.floor(math.exp(found.log_evidence) * 100) / 100))
    )
    if found.log_evidence < math.log(0.01):
        evidence = "under 0.01"
    return (
        f"Evidence of bias: {evidence} (1 is none, {DECISIVE_EVIDENCE} is decisive)."
        f" Chi-square {found.chi_square:,.2f} on {len(found.counts) - 1} df, p {_p_value(found.p_value)}."
    )


def _p_value(p: float) -> str:
    return "< 0.0001" if uncertain(p) < 0.0001 else f"= {p:.2g}"


def _disagreement(found: Assessment) -> str | None:
    if found.total < LEAST_ROLLS_PER_FACE * len(found.counts):
        return f"-# Chi-square is unreliable under {LEAST_ROLLS_PER_FACE} rolls a face."
    alarmed = found.p_value < ERROR_RATE
    if alarmed and found.verdict != "biased":
        return (
            "-# Chi-square alone would call this biased, but it accuses many sound dice when checked"
            " again and again. The verdict allows for that. Keep rolling."
        )
    if found.verdict == "biased" and not alarmed:
        return (
            "-# Chi-square misses this: it spreads its attention over all faces, and so is weak against one."
        )
    low, high = fair_band(found.total, len(found.counts))
    if found.verdict != "biased" and not low <= min(found.counts) <= max(found.counts) <= high:
        return "-# One count is unusual, but that happens to sound dice that are checked often. Keep rolling."
    return None


def _counts_chart(name: str, found: Assessment) -> BarChart:
    sides = len(found.counts)
    low, high = fair_band(found.total, sides)
    return BarChart(
        name="fairness",
        title=f"{_HEADLINES[found.verdict]}: {shortened(name, 30)}, {counted(found.total, 'roll')}",
        x_label="Face",
        y_label="Times rolled",
        description=(
            f"Bar chart of counts from {min(found.counts)} to {max(found.counts)} for {sides} faces."
            f" An even die stays between {low} and {high} at least 95% of the time."
        ),
        positions=np.arange(1, sides + 1),
        heights=np.array(found.counts),
        marked=_off_faces(found) if found.verdict == "biased" else (),
        band=Band(low, found.total / sides, high, "usual range (95%)", "even share"),
        marked_label="off",
        in_percent=False,
    )
