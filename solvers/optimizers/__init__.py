"""Optimizers that minimise any model's objective. None of them knows a model."""
