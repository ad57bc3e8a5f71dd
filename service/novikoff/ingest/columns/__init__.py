"""Decides what each column of a table means, and reads its cells."""
