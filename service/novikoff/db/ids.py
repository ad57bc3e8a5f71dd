"""Ids that sort by age, so that a list needs no second key."""

import re
import secrets
import time


def new_id() -> str:
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(7)}"


def is_id(text: str) -> bool:
    """Check before any query: Postgres rejects some text, such as NUL, with an error."""
    return re.fullmatch("[0-9a-f]{28}", text) is not None
