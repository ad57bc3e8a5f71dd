"""The Python interface: `Classifier`, `Client` and `load`."""
