"""Judge a model on rows that it has not seen: splits, figures, probabilities, thresholds."""
