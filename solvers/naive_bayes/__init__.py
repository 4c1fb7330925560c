"""Naive Bayes with Gaussian and categorical features. Start with `estimation.py`."""
