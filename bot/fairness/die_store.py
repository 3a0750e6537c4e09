"""The dice in a server's log, each with its running counts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from bot.context import Person, Visit
from bot.fairness.reading.batches import FEWEST_SIDES, MOST_LOGGED_SIDES, Expected, Faces
from bot.fairness.reading.expected import read_expected
from bot.fairness.trail import TRAIL_METHOD, Trail
from bot.markdown import quoted
from bot.reading.faces import DIGIT_DICE
from bot.reading.names import LONGEST_NAME, name_key, near_miss, read_name, suggestion
from bot.reply import Button, Refusal
from bot.storage.deleted import keep_deleted
from bot.storage.records import decoded, encoded
from bot.storage.transaction import StoredRow

MOST_LOGGED_DICE = 1000
FUDGE = Faces(3, is_fudge=True)

_DIE_IN_NAME = re.compile(r"(?<![a-z0-9])(\d*)d[ -]?(\d{1,9}|%|f\b)")
_COLUMNS = "id, name, is_fudge, expected, owner, counts, batches_begun, unchecked_batches"


@dataclass(frozen=True)
class LoggedDie:
    id: int  # 0 until it is stored
    name: str
    faces: Faces
    owner: str
    counts: list[int]
    batches_begun: int = 0
    unchecked_batches: int = 0  # those up to this number may repeat one another

    @property
    def total(self) -> int:
        return sum(self.counts)

    def answers_to(self, user: Person) -> bool:
        return user.is_manager or user.id == self.owner


@dataclass(frozen=True)
class Contributor:
    name: str
    counts: list[int]


def names(visit: Visit) -> list[str]:
    rows = visit.transaction.rows(
        "SELECT name FROM fairness_dice WHERE server = ? AND purge_at IS NULL ORDER BY name_key",
        visit.place.server,
    )
    return [row["name"] for row in rows]


def every(visit: Visit) -> list[LoggedDie]:
    sql = f"SELECT {_COLUMNS} FROM fairness_dice WHERE server = ? AND purge_at IS NULL ORDER BY name_key"
    return list(map(_die, visit.transaction.rows(sql, visit.place.server)))


def find(visit: Visit, name: str) -> LoggedDie | None:
    sql = f"SELECT {_COLUMNS} FROM fairness_dice WHERE server = ? AND name_key = ?"
    row = visit.transaction.row(sql, visit.place.server, name_key(name))
    return _die(row) if row else None


def existing(visit: Visit, name: str) -> LoggedDie:
    if die := find(visit, name):
        return die
    hint = suggestion(name, names(visit))
    raise Refusal(
        f"No rolls are logged for {quoted(name, LONGEST_NAME)}.{hint or ' Start with `/fairness log`.'}",
        "/fairness list",
        mend=near_miss(name, names(visit)),
    )


def existing_or_new(
    visit: Visit, typed: str, sides: int | None, stated: Faces | None, *, has_signs: bool
) -> LoggedDie:
    """A new die is not stored yet. `has_signs` says that its rolls look like a Fudge die's."""
    name = read_name(typed)
    if die := find(visit, name):
        if sides not in (None, die.faces.sides):
            raise Refusal(
                f"{quoted(die.name)} is logged with {die.faces.sides} sides, not {sides}. Use another name.",
                option="die",
            )
        if stated not in (None, die.faces):
            raise Refusal(
                f"{quoted(die.name)} is logged as a {die.faces}, and that can't change. Use another name.",
                option="die",
            )
        return die
    if stated and sides not in (None, stated.sides):
        raise Refusal(f"`expected` has {stated.sides} results, but `sides` says {sides}.", option="sides")
    try:
        faces = stated or _faces_of(name, sides, has_signs)
    except Refusal as refusal:
        refusal.cause += suggestion(name, names(visit))
        if mend := near_miss(name, names(visit)):
            refusal.option, refusal.mend = "die", mend
        raise
    return LoggedDie(0, name, faces, visit.user.id, [0] * faces.sides)


def just_changed(die: LoggedDie) -> str:
    return f"Someone has just changed {quoted(die.name, LONGEST_NAME)}. Please try again."


def current(visit: Visit, die: LoggedDie) -> LoggedDie:
    """The die as it is now, in a later transaction than the one that found it."""
    now = find(visit, die.name)
    if now and now.faces == die.faces and die.id in (0, now.id):
        return now
    if now or die.id:
        raise Refusal(just_changed(die))
    return die


def stored(visit: Visit, die: LoggedDie) -> LoggedDie:
    """As `current`, but a new die is stored."""
    if (die := current(visit, die)).id:
        return die
    check_room(visit)
    die_id = visit.transaction.insert(
        "INSERT INTO fairness_dice (server, name_key, name, is_fudge, expected, owner, counts, trail_method)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(
            visit.place.server,
            name_key(die.name),
            die.name,
            die.faces.is_fudge,
            die.faces.expected and encoded(die.faces.expected),
            die.owner,
            encoded(die.counts),
            TRAIL_METHOD,
        ),
    )
    return replace(die, id=die_id)


def delete(visit: Visit, die: LoggedDie) -> Button:
    return keep_deleted(visit.transaction, visit.place.server, "die", die.name, die=die.id)


def with_id(visit: Visit, die_id: int) -> LoggedDie:
    """Hidden or not."""
    (row,) = visit.transaction.rows(f"SELECT {_COLUMNS} FROM fairness_dice WHERE id = ?", die_id)
    return _die(row)


def check_room(visit: Visit) -> None:
    if len(names(visit)) >= MOST_LOGGED_DICE:
        raise Refusal(f"This server has {MOST_LOGGED_DICE:,} dice in its log, the limit.", "/fairness list")


def trail_of(visit: Visit, die: LoggedDie) -> Trail | None:
    """None if it was worked out by an older method."""
    sql = "SELECT trail FROM fairness_dice WHERE id = ? AND trail_method = ?"
    text = visit.transaction.value(sql, die.id, TRAIL_METHOD)
    return None if text is None else decoded(text, Trail)


def keep_trail(visit: Visit, die: LoggedDie, trail: Trail) -> None:
    """Unless the die has changed since the trail was worked out."""
    visit.transaction.run(
        "UPDATE fairness_dice SET trail = ?, trail_method = ? WHERE id = ? AND counts = ? AND batches_begun = ?",
        *(encoded(trail), TRAIL_METHOD, die.id, encoded(die.counts), die.batches_begun),
    )


def mark_checked(visit: Visit, die: LoggedDie) -> None:
    """No batch of it repeats another."""
    visit.transaction.run("UPDATE fairness_dice SET unchecked_batches = 0 WHERE id = ?", die.id)


def contributors(visit: Visit, die: LoggedDie) -> list[Contributor]:
    rows = visit.transaction.rows(
        "SELECT user_name, counts FROM fairness_contributors WHERE die_id = ?", die.id
    )
    return largest_first(Contributor(row["user_name"], decoded(row["counts"], list[int])) for row in rows)


def largest_first(people: Iterable[Contributor]) -> list[Contributor]:
    return sorted(people, key=lambda each: (-sum(each.counts), each.name))


def _die(row: StoredRow) -> LoggedDie:
    counts = decoded(row["counts"], list[int])
    faces = Faces(len(counts), bool(row["is_fudge"]), row["expected"] and decoded(row["expected"], Expected))
    return LoggedDie(
        row["id"], row["name"], faces, row["owner"], counts, row["batches_begun"], row["unchecked_batches"]
    )


def _named_faces(kind: str, given: int | None) -> Faces:
    """By what follows the d. A d66 is two dice read as digits, unless `sides` says 66."""
    if f"d{kind}" in DIGIT_DICE and given != int(kind):
        return read_expected(f"d{kind}")
    return FUDGE if kind == "f" else Faces(100 if kind == "%" else int(kind))


def _faces_of(name: str, given: int | None, has_signs: bool) -> Faces:
    found = _DIE_IN_NAME.findall(key := name_key(name))
    named = {_named_faces(kind, given) for _, kind in found}
    if (
        given in (None, 3, 6)
        and not named
        and (has_signs or (given != 6 and re.search(r"\b(fudge|fate)\b", key)))
    ):
        return FUDGE
    if given is not None:
        if named and not (named := {faces for faces in named if faces.sides == given}):
            raise Refusal(
                f"The name {quoted(name)} says d{found[0][1]}, but `sides` says {given}.", option="sides"
            )
        return named.pop() if len(named) == 1 else Faces(given)
    if any(count not in ("", "1") and kind != "f" for count, kind in found):
        raise Refusal(
            f"{quoted(name)} looks like a sum of dice."
            " To log its totals, give it as `expected`; for single faces, give `sides`.",
            option="expected",
        )
    if len(named) != 1:
        raise Refusal(
            f"I can't tell how many sides {quoted(name)} has. Put that in its name, or give `sides`.",
            option="sides",
        )
    if not FEWEST_SIDES <= (faces := named.pop()).sides <= MOST_LOGGED_SIDES:
        raise Refusal(f"The log takes dice from d{FEWEST_SIDES} to d{MOST_LOGGED_SIDES}, not a {faces}.")
    return faces
