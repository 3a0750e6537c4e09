"""What /saved does, and what `expr` suggests."""

from collections import ChainMap
from functools import partial

from bot.context import Change, Visit
from bot.dice.reading.dialects import check_has_dice
from bot.dice.reading.games import GAMES
from bot.dice.reading.macros import Macro, Shelf, check_is_no_loop, read_signature
from bot.dice.reading.parser import check_rollable, parse_rolls
from bot.dice.reading.resaving import check_saved
from bot.dice.tree import Call, walk
from bot.markdown import one_line, quoted
from bot.reading.names import matching, unknown
from bot.reading.numbers import normalised
from bot.render.pages import paged
from bot.render.text import lines, listed
from bot.reply import Button, File, Refusal, Reply, write_line
from bot.rolls.saved_store import SavedRoll, SavedRolls, Scope, servers_shelf
from bot.storage.quota import DIRECT

MOST_SAVED = {"me": 100, "server": 200}

_WHOSE = {"me": "you, in every server", "server": "everyone in this server"}
_A_FACE = 6  # so that `6d6>=target` is asked about now, and not when it is first called
_TRIAL_VALUES = (6, 1, 0, 20, "2d6")  # for parameters with no default: one of them should make sense


def add(visit: Visit, *, name: str, expr: str, scope: Scope) -> Change[Reply]:
    if scope == "server" and visit.place.server.startswith(DIRECT):
        raise Refusal("There is no server here to save it for. Leave out `scope`.")
    macro = Macro(*read_signature(name), one_line(expr))
    own = SavedRolls(visit, scope)
    behind = servers_shelf(visit) if scope == "me" else GAMES
    shelf = Shelf(ChainMap({macro.name: macro}, own), behind)  # type: ignore[arg-type]
    likely = {each.name: [_A_FACE if each.default is None else each.default] for each in macro.parameters}
    check_saved(macro, shelf, likely)
    if scope == "server":
        _check_calls_none_of(SavedRolls(visit, "me"), macro, own)
    _check_rolls(macro, shelf)
    hidden = behind.macros.get(macro.name) or GAMES.macros.get(macro.name)
    return partial(
        _stored, macro=macro, scope=scope, hides=(hidden.title or "the server's roll") if hidden else ""
    )


def _check_calls_none_of(personal: SavedRolls, macro: Macro, servers: SavedRolls) -> None:
    for name in (call.name.removeprefix("@") for call in _calls_in(macro)):
        if name in personal and name not in servers and name not in GAMES.macros:
            raise Refusal(f"Others don't have your {quoted('@' + name)}. Save that for the server first.")


def _calls_in(macro: Macro) -> list[Call]:
    return [node for roll in macro.rolls for node in walk(roll.root) if isinstance(node, Call)]


def _check_rolls(macro: Macro, shelf: Shelf) -> None:
    """Try it, so that a fault shows now and not in the middle of a fight."""
    used = {name for roll in macro.rolls for name in roll.root.needs}
    if idle := [f"`{each.name}`" for each in macro.parameters if each.name not in used]:
        raise Refusal(
            f"{quoted(macro.text)} does not use {listed(idle)}. Write it as a number would be: `d20+bonus`.",
            option="expr",
        )
    if unknown_names := sorted(used - {each.name for each in macro.parameters}):
        signature = f"{macro.name}({', '.join([*(each.text for each in macro.parameters), *unknown_names])})"
        raise Refusal(
            f"{quoted(unknown_names[0])} has no value. To give it with each roll, make it a parameter.",
            write_line("saved add", name=signature[:80], expr=macro.text[:200]).replace("`", ""),
        )
    _check_calls(macro, shelf, (), set())
    refusals = []
    for value in _TRIAL_VALUES:
        given = ", ".join(f"{each.name}={value}" for each in macro.parameters if each.default is None)
        try:
            check_rollable(expressions := parse_rolls(f"@{macro.name}({given})", shelf))
            for each in expressions:
                check_has_dice(each)
        except Refusal as refusal:
            if refusal.readings:
                raise
            refusals.append(Refusal(f"With {quoted(given, 100)}: {refusal.cause}") if given else refusal)
        else:
            return
    raise refusals[0]


def _check_calls(macro: Macro, shelf: Shelf, callers: tuple[Macro, ...], sound: set[int]) -> None:
    """Those in every branch, whichever the trial takes."""
    check_is_no_loop(macro, callers)
    for call in () if id(macro) in sound else _calls_in(macro):
        _check_calls(*shelf.find(call.name), (*callers, macro), sound)
    sound.add(id(macro))


def _stored(visit: Visit, *, macro: Macro, scope: Scope, hides: str) -> Reply:
    store = SavedRolls(visit, scope)
    if old := store.find(macro.name):
        _check_maker(visit, old, "replace")
    elif len(store) >= MOST_SAVED[scope]:
        whose = "You" if scope == "me" else "A server"
        raise Refusal(f"{whose} can keep {MOST_SAVED[scope]} saved rolls. Remove one first.", "/saved list")
    store.put(macro)
    is_changed = old is not None and old.macro != macro
    text = lines(
        f"**Saved {quoted('@' + macro.signature, 200)}** for {_WHOSE[scope]}",
        quoted(macro.text, 600),
        f"It replaces {quoted(old.macro.text, 200)}." if old and is_changed else None,
        f"-# By that name, it now comes before {hides}." if hides else None,
    )
    is_ready = all(each.default is not None for each in macro.parameters)
    buttons = [Button("Roll it", write_line("roll", expr=f"@{macro.name}"))] if is_ready else []
    if old and is_changed:
        buttons.append(Button("Put the old one back", _line(old)))
    return Reply(text, {"name": macro.name, "scope": scope}, buttons=buttons)


def remove(visit: Visit, name: str, scope: Scope | None) -> Reply:
    stores = [SavedRolls(visit, each) for each in ((scope,) if scope else ("me", "server"))]
    key = normalised(name).removeprefix("@").partition("(")[0].strip()
    for store in stores:
        if saved := store.find(key):
            _check_maker(visit, saved, "remove")
            store.delete(key)
            whose = "your" if saved.scope == "me" else "this server's"
            text = lines(
                f"**Removed {whose} {quoted('@' + saved.macro.signature, 200)}**",
                f"It was {quoted(saved.macro.text, 1000)}.",
            )
            return Reply(
                text, {"name": key, "scope": saved.scope}, buttons=[Button("Put it back", _line(saved))]
            )
    raise unknown("saved roll", key, [each for store in stores for each in store], "/saved list")


def _check_maker(visit: Visit, saved: SavedRoll, verb: str) -> None:
    if saved.maker != visit.user.id and not visit.user.is_manager:
        raise Refusal(
            f"Only its maker or a server manager can {verb} this server's {quoted('@' + saved.macro.name)}."
            " You can save your own by that name.",
            "/saved list",
        )


def _line(saved: SavedRoll) -> str:
    return write_line("saved add", name=saved.macro.signature, expr=saved.macro.text, scope=saved.scope)


def _everything(visit: Visit) -> list[SavedRoll]:
    stores = SavedRolls(visit, "me"), SavedRolls(visit, "server")
    return [saved for store in stores for name in store if (saved := store.find(name))]


def list_saved(visit: Visit, page: int) -> Reply:
    found = _everything(visit)
    data = {
        "rolls": [
            {"name": each.macro.signature, "expr": each.macro.text, "scope": each.scope} for each in found
        ]
    }
    if not found:
        return Reply(lines("**No saved rolls yet**", "Try `/saved add name:axe expr:d20+7; d8+4`."), data)
    rows = [
        quoted("@" + each.macro.signature, 80)
        + (" (server)" if each.scope == "server" else "")
        + f": {quoted(each.macro.text, 80)}"
        for each in found
    ]
    return paged("saved list", "**Saved rolls**", rows, page, data)


def export(visit: Visit) -> Reply:
    if not (found := _everything(visit)):
        raise Refusal("There are no saved rolls to export.", "/saved add name:axe expr:d20+7; d8+4")
    file = File("saved-rolls.txt", "".join(f"{_line(each)}\n" for each in found).encode())
    text = lines(
        "**Your saved rolls, and this server's**",
        "Each line of the file is the command that saves one again.",
    )
    return Reply(text, {"count": len(found)}, files=[file])


def names(visit: Visit, typed: str) -> list[str]:
    return matching(typed.removeprefix("@"), dict.fromkeys(each.macro.name for each in _everything(visit)))
