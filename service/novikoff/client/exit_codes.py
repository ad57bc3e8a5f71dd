"""How the command ends."""

from enum import IntEnum


class Exit(IntEnum):
    """2 is a fault in the command line, which click reports."""

    SUCCEEDED = 0
    RUN_FAILED = 1
    REFUSED = 3
    NO_ANSWER = 4
    NOT_CONVERGED = 5
    INTERRUPTED = 130


class CommandError(Exception):
    def __init__(self, code: Exit, detail: str) -> None:
        super().__init__(detail)
        self.code, self.detail = code, detail
