"""The training loop that every rule shares, with its checkpoint and its log."""
