"""Parses the next blocks of a text on other threads, while the last one is being used."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from novikoff.ingest.layout.lines import DelimitedLines
from novikoff.limits import MIB
from novikoff.settings import usable_cores

T = TypeVar("T")

# The one thread that uses the blocks cannot keep up with more.
_MOST_THREADS = 4
_MOST_CHARACTERS_AHEAD = 12 * MIB


def parsed_blocks(
    lines: DelimitedLines, sizes: Iterable[int], parse: Callable[[str], T]
) -> Generator[tuple[str, T], None, None]:
    """Give blocks of about these sizes. Closing leaves the text just after the last one given."""
    threads = min(usable_cores(), _MOST_THREADS)
    ahead: deque[tuple[int, str, Future[T]]] = deque()
    with ThreadPoolExecutor(threads, "parser") as pool:
        try:
            for count, size in enumerate(sizes):
                start = lines.text.tell()
                try:
                    text = lines.block(size)
                except UnicodeError:
                    # An earlier block may hold an earlier fault.
                    lines.text.seek(start)
                    while ahead:
                        yield _first(ahead)
                    text = lines.block(size)
                if not text:
                    break
                ahead.append((start, text, pool.submit(parse, text)))
                # It gets ahead slowly, so that little is wasted on a caller who soon stops.
                while len(ahead) > min(count // 3, threads + 1, _MOST_CHARACTERS_AHEAD // size):
                    yield _first(ahead)
            while ahead:
                yield _first(ahead)
        finally:
            if ahead:
                lines.text.seek(ahead[0][0])
            pool.shutdown(cancel_futures=True)


def _first(ahead: deque[tuple[int, str, Future[T]]]) -> tuple[str, T]:
    _, text, parsing = ahead.popleft()
    return text, parsing.result()
