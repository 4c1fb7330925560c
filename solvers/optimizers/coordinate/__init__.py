"""Coordinate descent, for objectives with an L1 penalty."""
