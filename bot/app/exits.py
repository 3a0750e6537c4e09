"""How the program ends."""

FAILED, REFUSED = 1, 2
MISCONFIGURED = 78  # EX_CONFIG, which a supervisor can be told not to restart


class CannotServe(Exception):
    """One line for the host, in place of a traceback."""

    status = FAILED


class Misconfigured(CannotServe):
    """Starting again will not help until the host changes something."""

    status = MISCONFIGURED
