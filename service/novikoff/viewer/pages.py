"""Routes for the page and its files."""

from flask import Blueprint, Response, abort, request

from novikoff.viewer import assets
from novikoff.viewer.policy import content_security_policy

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
