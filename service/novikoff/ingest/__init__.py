"""Turns the bytes of a file or a request into a typed table.

`reading` is the way in for files. A module of `formats` makes a `Grid` of columns, for text and
sheets with the help of `layout`. Then `training_table` or `predict_rows` gives those columns their
meaning, with the help of `columns` and `label`. Requests that are not files are read by `bodies`.
"""
