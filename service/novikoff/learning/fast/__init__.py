"""Faster ways to the plain loop's very result, one to a file.

A fast path skips the plain sum only where an error bound proves what that would lead to, so it
changes no step. Any row in doubt, and so every tie, gets the plain sum.
"""
