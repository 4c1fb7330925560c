"""Gradient descent on more rows than fit in memory, a chunk at a time."""
