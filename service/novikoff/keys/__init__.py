"""Keys: each has a name, a role and a workspace."""

from novikoff.keys.routes import ROUTES
