"""Gradient descent: an update rule, a schedule and a proximal step, driven by one epoch loop."""
