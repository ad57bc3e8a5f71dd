"""Reads a file as an earlier dataset was read, whatever its own cells would suggest."""
