"""Point discord.py at the stand-in, then run a bot unchanged: launch.py ORIGIN (-m module | script) [args].

A launcher, not sitecustomize: Python carries on after an error in sitecustomize, this stops.
"""

import importlib.util
import os
import runpy
import signal
import sys
import threading
import time
from pathlib import Path


def redirect(origin: str) -> None:
    port = int(origin.rpartition(":")[2])

    def only_the_stand_in(event, args):  # refuses before any look-up or connect happens
        if event == "socket.getaddrinfo" and args[0] != "127.0.0.1":
            raise RuntimeError(f"refused look-up of {args[0]!r}")
        if event == "socket.connect" and isinstance(args[1], tuple) and args[1][:2] != ("127.0.0.1", port):
            if sys._getframe(1).f_code.co_name.endswith("socketpair"):  # on Windows, an event loop's own
                return
            raise RuntimeError(f"refused connection to {args[1]!r}")

    sys.addaudithook(only_the_stand_in)
    sys.meta_path.insert(0, _PointingDiscord(origin))


class _PointingDiscord:
    """It waits for the bot's own import, so that whatever the bot does before that has its real effect."""

    def __init__(self, origin):
        self._origin = origin

    def find_spec(self, name, *_):
        if name != "discord":
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        self._execute, spec.loader.exec_module = spec.loader.exec_module, self._execute_and_point
        return spec

    def _execute_and_point(self, discord):
        import yarl

        self._execute(discord)
        discord.http.Route.BASE = f"{self._origin}/api/v10"
        gateway = yarl.URL(f"ws{self._origin.removeprefix('http')}/gateway")
        discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = gateway
        discord.Asset.BASE = f"{self._origin}/cdn"


def interrupt_at(stop_file: Path) -> None:
    while not stop_file.exists():
        time.sleep(0.02)
    signal.raise_signal(signal.SIGINT)


if __name__ == "__main__":
    if sys.platform == "win32":
        threading.Thread(
            target=interrupt_at, args=[Path(os.environ["STAND_IN_STOP_FILE"])], daemon=True
        ).start()
    redirect(sys.argv[1])
    if sys.argv[2] == "-m":
        sys.argv, sys.path[0] = sys.argv[3:], str(Path.cwd())
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv, sys.path[0] = sys.argv[2:], str(Path(sys.argv[2]).resolve().parent)
        runpy.run_path(sys.argv[0], run_name="__main__")
