"""Naive Bayes for numbers, categories and counts. Start with `estimation.py`."""
