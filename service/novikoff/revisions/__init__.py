"""Revisions: a new dataset from an old one, with rows dropped, relabelled or appended."""

from novikoff.revisions.appending import appended
from novikoff.revisions.editing import codes_in, table_of, tidied
from novikoff.revisions.routes import ROUTES
