"""Revisions: a new dataset from an old one, with rows dropped, relabelled or appended."""

from novikoff.revisions.routes import ROUTES
