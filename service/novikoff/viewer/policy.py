"""The Content-Security-Policy: the page runs its own files, and talks to its own server."""

import base64
import hashlib
import re
from functools import cache

from novikoff.viewer.assets import Asset

_MAP_STYLES = re.compile(rb"textContent=`(\.maplibregl-[^`]*)`")


@cache
def content_security_policy(plotly: Asset) -> str:
    # Plotly adds two style elements as it loads: one that it fills through the DOM, and one for
    # its maps. Their hashes let those in without letting in inline styles at large.
    styles = [b"", *_MAP_STYLES.findall(plotly.content)]
    return "; ".join(
        [
            "default-src 'none'",
            "script-src 'self'",
            f"style-src 'self' {' '.join(map(_hash_source, styles))}",
            "img-src 'self'",
            "connect-src 'self'",
            "base-uri 'none'",
            "form-action 'none'",
            "frame-ancestors 'none'",
        ]
    )


def _hash_source(text: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text).digest()).decode()}'"
