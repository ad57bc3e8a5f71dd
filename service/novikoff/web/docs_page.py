"""The page that shows the OpenAPI document. Its links are relative, so a proxy may add a prefix."""

from flask import Flask, Response
from flask_swagger_ui import get_swaggerui_blueprint

# By default the page would have a public service validate the document.
_OPTIONS = {"app_name": "Novikoff", "validatorUrl": None, "layout": "BaseLayout"}


def install(app: Flask) -> None:
    blueprint = get_swaggerui_blueprint("docs", "openapi.json", _OPTIONS)

    # Of two rules for one address, the first wins.
    @app.get("/docs/")
    @app.get("/docs/index.html")
    def docs_page_by_its_folder() -> Response:
        return Response(status=308, headers={"Location": "../docs"})

    app.register_blueprint(blueprint, url_prefix="/docs")
    app.add_url_rule("/docs", "swagger_ui.show")
