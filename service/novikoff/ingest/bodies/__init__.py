"""Reads the bodies of requests that are not files: JSON, `.npy` arrays and tensors."""
