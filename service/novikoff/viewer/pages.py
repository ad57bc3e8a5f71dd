"""Routes for the page and its files."""

from flask import Blueprint, Response, abort, request

from novikoff.viewer import assets

routes = Blueprint("viewer", __name__)

_POLICY = "; ".join(
    [
        "default-src 'none'",
        *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
        *(f"{name} 'none'" for name in ("base-uri", "form-action", "frame-ancestors")),
    ]
)


@routes.get("/")
def page() -> Response:
    return file("index.html")


@routes.get("/viewer/index.html")
def page_by_its_file() -> Response:
    """The page's links are relative, so that a proxy may add a prefix. They start at the root."""
    target = f"../?{request.query_string.decode('latin-1')}".removesuffix("?")
    return Response(status=308, headers={"Location": target, "Content-Security-Policy": _POLICY})


@routes.get("/viewer/<path:name>")
def file(name: str) -> Response:
    asset = assets.find(name) or abort(404)
    gzipped = request.accept_encodings["gzip"] > 0
    response = Response(asset.gzipped if gzipped else asset.content, mimetype=asset.media_type)
    if gzipped:
        response.content_encoding = "gzip"
    if asset.media_type == "text/html":
        response.headers["Content-Security-Policy"] = _POLICY
    response.vary.add("Accept-Encoding")
    # A browser keeps the file but asks each time, so an upgrade never mixes old modules with new.
    response.cache_control.no_cache = True
    response.set_etag(asset.tag, weak=True)
    response.make_conditional(request)
    return response
