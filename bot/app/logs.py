"""The host's log, which must hold neither the token nor anything that a user typed."""

import logging
import re
import traceback

from bot.frontends.faults import fault_name

LINE_FORMAT = "%(asctime)s %(levelname)-7s %(name)s: %(message)s"
_WORKER_FRAME = re.compile(r'^  File "[^"\n]+\.py", line \d+, in [\w<>]+$', re.MULTILINE)


class DiscreetFormatter(logging.Formatter):
    """Tracebacks keep their places and types. They lose their messages, which often quote the input."""

    def __init__(self, token: str | None) -> None:
        super().__init__(LINE_FORMAT, "%Y-%m-%d %H:%M:%S%z")
        self._token = token

    def format(self, record: logging.LogRecord) -> str:
        record.message, record.asctime = record.getMessage(), self.formatTime(record, self.datefmt)
        if record.name == "asyncio":  # the rest shows a task, with its exception or its arguments
            record.message = re.split(r"[\n(<]", record.message)[0]
        elif record.name.startswith("discord.") and record.exc_info:
            record.message = re.sub(r"<.*>", "an item", record.message)  # a button's id holds a command line
        error = record.exc_info[1] if record.exc_info else None
        text = "\n".join([self.formatMessage(record), *_trace(error)])
        return text.replace(self._token, "[token]") if self._token else text


def log_to_stderr(formatter: logging.Formatter, level: int) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.basicConfig(level=level, handlers=[handler])


def _trace(error: BaseException | None, depth: int = 5) -> list[str]:
    if error is None or not depth:
        return []
    if type(error).__name__ == "_RemoteTraceback":  # a worker's comes as text
        return ["In a worker:", *_WORKER_FRAME.findall(str(error))]
    earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    frames = [frame.rstrip() for frame in traceback.format_tb(error.__traceback__)]
    return [*_trace(earlier, depth - 1), "Traceback (most recent call last):", *frames, fault_name(error)]
