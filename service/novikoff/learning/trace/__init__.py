"""What is read from a log: any step's weights, the theorem's figures, and the oscillation."""
