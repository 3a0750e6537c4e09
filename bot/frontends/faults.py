"""Name a fault in the log, without quoting what a user typed."""

import os
import sqlite3


def fault_name(error: BaseException) -> str:
    """Give the error's type, and any detail that cannot have come from a user."""
    match error:
        case OSError(errno=int(number)) if number > 0:
            return f"{type(error).__name__}: {os.strerror(number)}"
        case sqlite3.Error(sqlite_errorname=name):
            return f"{type(error).__name__}: {name}"
    return type(error).__name__
