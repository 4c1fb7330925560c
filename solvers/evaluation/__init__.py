"""Judging predictions: metrics, and the division of rows into sets."""
