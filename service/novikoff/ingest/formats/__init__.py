"""The file formats. To add one, write a module that defines `FORMAT` and list it in `options`."""
