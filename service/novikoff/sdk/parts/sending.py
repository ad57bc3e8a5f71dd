"""Sends parts on other threads, while the next ones are cut."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Answer = TypeVar("Answer")

# One part travels while the server works on another. More would only raise its memory.
_AT_ONCE = 2


def in_order(requests: Iterable[Callable[[], Answer]]) -> Generator[Answer, None, None]:
    """Closing it waits for the requests under way, so that all that they create is known."""
    ahead: deque[Future[Answer]] = deque()
    with ThreadPoolExecutor(_AT_ONCE, "sending") as threads:
        for request in requests:
            if len(ahead) == _AT_ONCE:
                yield ahead.popleft().result()
            ahead.append(threads.submit(request))
        while ahead:
            yield ahead.popleft().result()
