"""A REST service that trains perceptrons and can show its work.

The HTTP API, the command line, the settings and the documented SQL table are public.
Every Python module is private.
"""
