"""Revisions: a new dataset from an old one, with rows dropped, relabelled or appended."""

from novikoff.revisions.draft import Draft, Finished
from novikoff.revisions.editing import codes_in
from novikoff.revisions.optional import without_features
from novikoff.revisions.routes import ROUTES
