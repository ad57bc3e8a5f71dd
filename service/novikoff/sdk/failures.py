"""What can go wrong for a caller. Each kind is also the built-in exception to catch it by."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from novikoff.errors import NovikoffError


class ClientError(Exception):
    def __init__(self, detail: str, advice: str = "", problem: dict[str, Any] | None = None):
        super().__init__(f"{detail} {advice}" if advice else detail)
        self.detail = detail
        self.advice = advice
        """What to do about `url` or `api_key`, which a command spells as flags."""
        self.problem = problem or {}
        """The server's answer, with its `status` and facts such as `line`."""


class RefusedError(ClientError, ValueError):
    """The request, or the rows, cannot be used as they are."""


class NoAnswerError(ClientError, ConnectionError):
    """The server cannot be reached, is not Novikoff, or has a fault."""


class JobError(ClientError, RuntimeError):
    """A job failed or was cancelled."""


class AddressError(ValueError):
    """`url`, `api_key` or `part_bytes` cannot be right, whatever server there is."""

    def __init__(self, option: str, fault: str) -> None:
        super().__init__(option, fault)
        self.option, self.fault = option, fault

    def __str__(self) -> str:
        return f"{self.option}: {self.fault}"


@contextmanager
def refusing() -> Iterator[None]:
    """Have the service's own code refuse here as it would over HTTP."""
    try:
        yield
    except NovikoffError as error:
        raise RefusedError(error.detail, problem=error.facts) from None
