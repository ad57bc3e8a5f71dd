"""Models that look a row's score up in tables, and interpolate between their entries.

A table has one or two *axes*, each of which puts a column's cell at or between its *slots*. A row
so touches at most four entries of a table, however many features make up the table's shape.
"""
