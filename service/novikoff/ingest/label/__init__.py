"""Chooses a file's label column, and reads its labels."""
