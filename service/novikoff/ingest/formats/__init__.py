"""The file formats, with a module for each."""
