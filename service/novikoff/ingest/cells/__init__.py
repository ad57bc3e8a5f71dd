"""Reads the text of one cell."""
