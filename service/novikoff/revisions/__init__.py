"""Revisions: a new dataset from an old one, with rows dropped, relabelled or appended."""

from novikoff.revisions.appending import appended
from novikoff.revisions.editing import codes_in, table_of, tidied
from novikoff.revisions.optional import tidied_optional, with_optional_of, without_features
from novikoff.revisions.routes import ROUTES
