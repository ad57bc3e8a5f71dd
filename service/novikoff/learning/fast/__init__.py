"""Faster ways to the plain loop's very result, one to a file."""
