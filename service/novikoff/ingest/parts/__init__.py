"""Reads a file to score a part at a time, and sets aside the rows that cannot be read."""
