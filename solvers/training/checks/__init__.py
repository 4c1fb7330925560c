"""Checks of the rows, for faults that make a good fit's scores or weights mislead."""
