"""A log of 66 or 88 even faces may have been kept for two dice that are read as digits."""

from collections.abc import Sequence

from bot.fairness.die_store import Contributor
from bot.fairness.reading.batches import Faces
from bot.fairness.reading.expected import read_expected
from bot.fairness.report import report_on
from bot.fairness.trail import Trail
from bot.reading.faces import DIGIT_DICE
from bot.render.text import lines
from bot.reply import Reply

_UNLIKELY = 0.01


def report_as_rolled(
    name: str,
    faces: Faces,
    counts: Sequence[int],
    trail: Trail,
    people: Sequence[Contributor],
    left_out: int = 0,
    note: str | None = None,
) -> Reply:
    """On digit dice, if the rolls are plainly theirs. The log keeps its faces."""
    if faces.expected or f"d{faces.sides}" not in DIGIT_DICE:
        return report_on(name, faces, counts, trail, people, left_out, note)
    digits = read_expected(f"d{faces.sides}")

    def narrowed(tally: Sequence[int]) -> list[int]:
        return [tally[digits.value(face) - 1] for face in range(1, digits.sides + 1)]

    total = sum(counts)
    if sum(narrowed(counts)) == total and (digits.sides / faces.sides) ** total < _UNLIKELY:
        note = lines(
            note,
            f"Judged as two dice read as digits, 11 to {faces.sides}: the log has {faces.sides} even faces,"
            " but no roll that such dice can't show.",
        )
        people = [Contributor(each.name, narrowed(each.counts)) for each in people]
        faces, counts, trail = digits, narrowed(counts), []  # the stored trail is the even die's
    return report_on(name, faces, counts, trail, people, left_out, note)
