"""Keep a key and a URL's password out of what people show and share.

`n_jobs` sends an estimator to other processes as a pickle, so that must carry them. But a fitted
search or ensemble holds the same unfitted estimator, and is saved to a file. So they are encrypted
with the random key that a process shares with its workers alone, and that ends with them.
"""

import hashlib
import hmac
import multiprocessing
import pickle
import re
from typing import Any

_TAG_BYTES = 32


def without_login(url: Any) -> Any:
    """
    >>> without_login("https://me:p@ss/word@host:80"), without_login("me:word@host")
    ('https://host:80', 'host')
    """
    return (
        url if url is None or "@" not in str(url) else re.sub(r"(?s)^(\w+://)?.*@", r"\1", str(url))
    )


def sealed(secrets: dict[str, Any]) -> bytes:
    plain = pickle.dumps(secrets)
    return (tag := _tag(plain)) + _masked(plain, tag)


def unsealed(content: bytes) -> dict[str, Any]:
    """Give nothing to any other program than the one that sealed them."""
    tag = content[:_TAG_BYTES]
    plain = _masked(content[_TAG_BYTES:], tag)
    return pickle.loads(plain) if hmac.compare_digest(tag, _tag(plain)) else {}


def _tag(plain: bytes) -> bytes:
    return hmac.digest(multiprocessing.current_process().authkey, plain, "sha256")


def _masked(content: bytes, tag: bytes) -> bytes:
    mask = hashlib.shake_256(multiprocessing.current_process().authkey + tag).digest(len(content))
    return bytes(ours ^ theirs for ours, theirs in zip(content, mask, strict=True))
