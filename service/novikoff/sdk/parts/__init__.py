"""Sends a table that is too large for one request in parts, in flat memory."""
