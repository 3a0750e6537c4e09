"""The mixes of commands that the load benchmark sends. Their arguments vary, so that no cache can flatter it."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

SERVERS = [(10**9 + number) << 22 for number in range(2500)]
LOGGED_ROLLS, ADVANCE_MINUTES = 5, 60

Between = Callable[[int, int], int]


class Request(NamedTuple):
    command: str
    options: dict[str, Any]
    is_heavy: bool = False


Mix = tuple[tuple[int, Callable[[Between], Request]], ...]

_USUAL: Mix = (
    (25, lambda n: Request("roll", {"expr": f"d20+{n(1, 999)} adv"})),
    (10, lambda n: Request("roll", {"expr": f"6x 4d6kh3+{n(1, 999)}"})),
    (10, lambda n: Request("pool roll", {"dice": n(3, 12), "difficulty": n(4, 9)})),
    (
        10,
        lambda n: Request(
            "fairness log", {"die": "red d20", "rolls": str([n(1, 20) for _ in range(LOGGED_ROLLS)])}
        ),
    ),
    (
        10,
        lambda n: Request(
            "clock advance", {"by": f"{(first := n(1, 59))}m {ADVANCE_MINUTES - first}m", "through": True}
        ),
    ),
    (5, lambda n: Request("encounter next", {"rate": f"{n(1, 30)}/{n(20, 60)}"})),
    (5, lambda _: Request("clock show", {})),
    (5, lambda n: Request("sets roll", {"dice": f"{n(3, 9)}d+1wd"})),
    (5, lambda n: Request("odds", {"expr": f"{n(4, 6)}d6kh3+{n(1, 999)}", "chart": False})),
    (5, lambda n: Request("volley", {"archers": n(10, 80), "need": n(5, 18), "chart": False})),
    (4, lambda n: Request("volley", {"archers": n(10, 80), "need": n(5, 18)}, True)),
    (2, lambda n: Request("odds", {"expr": f"{n(90, 110)}d10kh{n(45, 55)}"}, True)),
    (2, lambda n: Request("pool odds", {"dice": n(8, 16), "system": "v5", "hunger": n(1, 3)}, True)),
    (2, lambda n: Request("odds", {"expr": f"{n(45, 55)}d{n(95, 105)}kh25", "chart": False}, True)),
)
_NEWER_THAN_THE_BASELINE: Mix = (
    (6, lambda _: Request("screen", {})),
    (4, lambda n: Request("roll", {"expr": f"@blades({n(1, 6)})"})),
    (2, lambda _: Request("calendar set", {"preset": "gregorian"})),
    (2, lambda n: Request("event add", {"name": "Ritual", "when": f"in {n(20, 90)}d"})),
    (2, lambda n: Request("supply set", {"name": "rations", "amount": str(n(90, 999)), "use": "4/day"})),
    (2, lambda n: Request("journal add", {"text": f"Met {n(2, 99)} pilgrims"})),
    (1, lambda _: Request("clock run", {"game": "1h", "real": "1d"})),
    (1, lambda _: Request("world show", {})),
)
_THIRDS: Mix = (
    (2, lambda n: Request("roll", {"expr": f"d20+{n(1, 999)} adv"})),
    (
        1,
        lambda n: Request(
            "fairness log", {"die": "red d20", "rolls": str([n(1, 20) for _ in range(LOGGED_ROLLS)])}
        ),
    ),
    (1, lambda n: Request("encounter next", {"rate": f"{n(1, 30)}/{n(20, 60)}"})),
    (1, lambda n: Request("pool roll", {"dice": n(3, 12), "difficulty": n(4, 9)})),
    (1, lambda n: Request("volley", {"archers": n(10, 80), "need": n(5, 18), "chart": False})),
)
MIXES = {"usual": _USUAL, "thirds": _THIRDS, "everything": _USUAL + _NEWER_THAN_THE_BASELINE}


def next_request(draw: Random, mix: Mix) -> tuple[Request, dict[str, int]]:
    """And who sends it from where: each server has one table, with its GM."""
    weights, makers = zip(*mix, strict=True)
    server, (make,) = draw.choice(SERVERS), draw.choices(makers, weights)
    return make(draw.randint), {"guild": server, "channel": server + 1, "user": server + 2}
