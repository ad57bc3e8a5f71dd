"""Routes for the page and its files."""

import base64
import hashlib
import re
from functools import cache

from flask import Blueprint, Response, abort, request

from novikoff.viewer import assets
from novikoff.viewer.assets import Asset

routes = Blueprint("viewer", __name__)


@routes.get("/")
def page() -> Response:
    return file("index.html")


@routes.get("/viewer/<path:name>")
def file(name: str) -> Response:
    asset = _asset(name)
    gzipped = request.accept_encodings["gzip"] > 0
    response = Response(asset.gzipped if gzipped else asset.content, mimetype=asset.media_type)
    if gzipped:
        response.content_encoding = "gzip"
    if asset.media_type == "text/html":
        response.headers["Content-Security-Policy"] = content_security_policy(_asset(assets.PLOTLY))
    response.vary.add("Accept-Encoding")
    # A browser keeps the file but asks each time, so an upgrade never mixes old modules with new.
    response.cache_control.no_cache = True
    response.set_etag(asset.tag, weak=True)
    response.make_conditional(request)
    return response


def _asset(name: str) -> assets.Asset:
    return assets.find(name) or abort(404)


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
