"""The sweep with no options, beside boosting and logistic regression on the same splits."""
