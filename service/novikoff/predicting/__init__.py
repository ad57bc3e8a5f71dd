"""A trained model and what it says of rows, with no web and no database.

The service, its scorings and an exported file all predict through this.
"""
