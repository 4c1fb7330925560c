"""Losses, metrics, and the split of rows into training, validation and test sets."""
