"""When a webhook is tried again, and when it is given up, as Standard Webhooks recommends."""

import random
from http import HTTPStatus

from novikoff.events.posting import CallResult

MOST_ATTEMPTS = 32
_LONGEST_WAIT_SECONDS = 4 * 3600
_LONGEST_ASKED_SECONDS = 24 * 3600
# Each wait is longer by up to this share, so that webhooks which failed together part ways.
_JITTER = 0.2


def wait_seconds(attempt: int, reply: CallResult) -> float:
    """Give the wait after a failed attempt. The first attempt is 1."""
    own = min(2.0 ** (attempt - 1), _LONGEST_WAIT_SECONDS)
    asked = min(reply.retry_after, _LONGEST_ASKED_SECONDS)
    return max(own, asked) * random.uniform(1, 1 + _JITTER)


def reason_to_disable(attempt: int, reply: CallResult) -> str | None:
    if reply.status == HTTPStatus.GONE:
        return "The receiver answered 410, which asks for no more events."
    if reply.error and attempt >= MOST_ATTEMPTS:
        return f"An event failed {attempt} times. {reply.error}"
    return None
