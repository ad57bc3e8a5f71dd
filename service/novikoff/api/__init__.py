"""The HTTP interface: thin blueprints and their schemas."""
