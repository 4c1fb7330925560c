"""Differentially private training: DP-SGD, and the accountant of its privacy budget."""
