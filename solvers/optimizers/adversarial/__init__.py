"""Adversarial training: minimise the loss of each row at its worst point within ε."""
