"""A log with batches that were stored before repeats were skipped. It stays as it is, and is read without them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bot.context import Person, Visit
from bot.fairness import batch_store
from bot.fairness.batch_store import LoggedBatch
from bot.fairness.die_store import Contributor, LoggedDie, largest_first
from bot.fairness.reading.batches import Batch, added
from bot.fairness.reading.columns import MOST_ROLLS_IN_A_FILE
from bot.fairness.repeats.known import Known
from bot.fairness.trail import Trail, trail_through


@dataclass
class CountedOnce:
    counts: list[int]
    trail: Trail = field(default_factory=list)
    people: list[Contributor] = field(default_factory=list)
    repeating: list[int] = field(default_factory=list)  # the numbers of the batches that held repeats


def sifted(visit: Visit, die: LoggedDie) -> Iterator[tuple[LoggedBatch, Batch, Batch | None]]:
    """Each batch, with its rolls that count and any that do not.

    There is nobody to ask, so rolls in doubt do not count: fewer rolls cannot accuse a fair die.
    """
    ordered = batch_store.ordered_rolls(visit, die)
    known = Known(die.faces, ordered, min(ordered, MOST_ROLLS_IN_A_FILE))
    for entry in batch_store.in_order(visit, die, up_to=die.batches_begun):
        overlap = None
        if entry.number <= die.unchecked_batches:
            overlap = known.overlap(entry.batch)
            known.add(entry)
        if overlap:
            yield entry, overlap.new, overlap.repeated
        else:
            yield entry, entry.batch, None


def counted_once(visit: Visit, die: LoggedDie) -> CountedOnce:
    found, people = CountedOnce([0] * die.faces.sides), dict[str, Contributor]()
    for entry, new, repeated in sifted(visit, die):
        if repeated:
            found.repeating.append(entry.number)
        if new.size:
            found.trail += trail_through(found.counts, new, die.faces.chances)
            found.counts = added(found.counts, new.counts)
            credit(people, entry.user, new)
    found.people = largest_first(people.values())
    return found


def credit(people: dict[str, Contributor], user: Person, batch: Batch) -> None:
    counts = batch.counts
    if earlier := people.get(user.id):
        counts = added(earlier.counts, counts)
    people[user.id] = Contributor(user.name, counts)
