"""Membership inference: telling from a model whether a row was among its training rows."""
