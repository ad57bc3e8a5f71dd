"""Put the application together."""

import json

import yaml
from flask import Flask

from novikoff.context import Context
from novikoff.server.folders import ALL_ROUTES
from novikoff.settings import Settings
from novikoff.viewer import pages
from novikoff.web import gate, openapi, problems


def create_app(context: Context) -> Flask:
    """Nothing connects to the database until a request needs it."""
    app = gate.GatedApp(context)
    problems.install(app)
    openapi.install(app, ALL_ROUTES)
    app.register_blueprint(pages.routes)
    return app


def openapi_yaml() -> str:
    document = create_app(Context(Settings())).test_client().get("/openapi.json").data
    return yaml.safe_dump(json.loads(document), sort_keys=False, allow_unicode=True, width=100)
