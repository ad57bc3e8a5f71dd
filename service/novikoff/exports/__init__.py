"""Exports: models that predict without this service."""

from novikoff.exports.routes import ROUTES
