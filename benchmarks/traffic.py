"""The mix of commands that the load benchmark sends."""

import random
from typing import Any, NamedTuple

SERVERS = [(10**9 + number) << 22 for number in range(2500)]
LOGGED_ROLLS, ADVANCE_MINUTES = 5, 60


class Request(NamedTuple):
    command: str
    options: dict[str, Any]
    is_heavy: bool = False


_LIGHT = (
    (25, Request("roll", {"expr": "d20+5 adv"})),
    (10, Request("roll", {"expr": "6x 4d6kh3"})),
    (10, Request("pool roll", {"dice": 7})),
    (10, Request("fairness log", {"die": "red d20", "rolls": "3 17 20 1 12"})),
    (10, Request("clock advance", {"by": "1h", "through": True})),
    (5, Request("encounter next", {"rate": "1/2"})),
    (5, Request("clock show", {})),
    (5, Request("sets roll", {"dice": "6d+1wd"})),
    (5, Request("odds", {"expr": "4d6kh3", "chart": False})),
    (5, Request("volley", {"archers": 45, "need": 12, "chart": False})),
)
_HEAVY = (
    (4, Request("volley", {"archers": 45, "need": 12}, True)),
    (2, Request("odds", {"expr": "100d10kh50"}, True)),
    (2, Request("pool odds", {"dice": 12, "system": "v5", "hunger": 2}, True)),
    (2, Request("odds", {"expr": "50d100kh25", "chart": False}, True)),
)
_WEIGHTS, _REQUESTS = zip(*_LIGHT, *_HEAVY, strict=True)


def next_request(draw: random.Random) -> tuple[Request, dict[str, int]]:
    """And who sends it from where: each server has one table, with its GM."""
    server = draw.choice(SERVERS)
    return draw.choices(_REQUESTS, _WEIGHTS)[0], {"guild": server, "channel": server + 1, "user": server + 2}
